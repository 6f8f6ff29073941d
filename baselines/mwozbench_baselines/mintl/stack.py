"""Runs the layers of a transformers T5 or BART on packed batches, and a token at a time.

The weights stay in the transformers modules. agreement.py holds the results equal to theirs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..kernels import Linear, attend, dropout, frozen_linear
from .packing import Packing

KeysValues = tuple[Tensor, Tensor]
"""Each [rows, heads, positions, features]."""
Wrap = Callable[[torch.nn.Linear], Linear]

_CACHE_BLOCK = 16


class Attention(NamedTuple):
    norm: Linear
    query: Linear
    key: Linear
    value: Linear
    out: Linear


class FeedForward(NamedTuple):
    norm: Linear
    activation: Linear
    up: Linear
    gate: Linear | None
    down: Linear


class Layer(NamedTuple):
    own: Attention
    cross: Attention | None
    feed: FeedForward


class Memory(NamedTuple):
    """An encoder's output as a decoder attends to it."""

    layers: list[KeysValues]
    mask: Tensor


@dataclass
class Cache:
    """A decoder's keys and values by layer. Its own are written in place, into room made a block of tokens ahead."""

    own: list[KeysValues]
    crossed: list[KeysValues]
    memory_mask: Tensor
    bias: Tensor
    """[1, heads or 1, steps, steps]. It hides the room that is still empty."""

    def make_room(self, position: int) -> None:
        if position == self.own[0][0].shape[2]:
            for depth, pair in enumerate(self.own):
                keys, values = (torch.nn.functional.pad(part, (0, 0, 0, _CACHE_BLOCK)) for part in pair)
                self.own[depth] = keys, values

    def keep(self, rows: Tensor) -> None:
        self.memory_mask = self.memory_mask[rows]
        for layers in (self.own, self.crossed):
            for depth, (keys, values) in enumerate(layers):
                layers[depth] = keys.index_select(0, rows), values.index_select(0, rows)


def output_scale(config: Any) -> float:
    return float(config.d_model**-0.5) if getattr(config, "scale_decoder_outputs", False) else 1.0


class Stack:
    """An encoder or a decoder. For decoding, `frozen` gives it faster copies of its weights, of that type."""

    def __init__(self, module: Any, frozen: torch.dtype | None = None) -> None:
        def wrap(linear: torch.nn.Linear) -> Linear:
            return frozen_linear(linear, frozen) if frozen else linear

        def wide(linear: torch.nn.Linear) -> Linear:
            """What T5 adds to its residual stream goes past fp16's largest number, so it is computed in fp32."""
            if (frozen or _autocast_dtype(linear.weight)) != torch.float16:
                return wrap(linear)
            return partial(_in_fp32, linear)

        config = module.config
        self.module = module
        self.t5 = config.model_type == "t5"
        if self.t5:
            self.layers = [_t5_layer(block.layer, wrap, wide) for block in module.block]
            self.heads, self.scale = config.num_heads, 1.0
            rates: tuple[float, float, float] = (config.dropout_rate,) * 3
        else:
            self.layers = [_bart_layer(layer, wrap) for layer in module.layers]
            self.heads, self.scale = module.layers[0].self_attn.num_heads, module.layers[0].self_attn.scaling
            rates = config.dropout, config.attention_dropout, config.activation_dropout
        self.rate, self.attention_rate, self.activation_rate = rates if module.training else (0.0, 0.0, 0.0)

    def run(self, ids: Tensor, packing: Packing, memory: Memory | None = None) -> Tensor:
        """Whole sequences: an encoder without `memory`, a decoder with it."""
        x = self._embed(ids, packing.to_packed % packing.width)
        mask = _causal_mask(packing.width, x.device) if memory else packing.key_mask(x.dtype)
        bias = mask + self._position_bias(packing.width) if self.t5 else mask

        def attention(weights: Attention, inner: Tensor, others: "KeysValues | None", bias: Tensor) -> Tensor:
            query = packing.padded(weights.query(inner), self.heads)
            keys, values = others or self._keys(weights, inner, packing)
            return weights.out(packing.packed(attend(query, keys, values, bias, self.scale, self.attention_rate)))

        for depth, layer in enumerate(self.layers):
            x = self._add(x, attention(layer.own, self._before(x, layer.own), None, bias), layer.own)
            if layer.cross and memory:
                attended = attention(layer.cross, self._before(x, layer.cross), memory.layers[depth], memory.mask)
                x = self._add(x, attended, layer.cross)
            x = self._feed(x, layer.feed)
        return self._finish(x)

    def memory(self, encoded: Tensor, packing: Packing) -> Memory:
        layers = [self._keys(layer.cross, encoded, packing) for layer in self.layers if layer.cross]
        return Memory(layers, packing.key_mask(encoded.dtype))

    def cache(self, memory: Tensor, packing: Packing, steps: int) -> Cache:
        pairs = (self._keys(layer.cross, memory, packing) for layer in self.layers if layer.cross)
        crossed = [(keys.contiguous(), values.contiguous()) for keys, values in pairs]
        empty, width = crossed[0][0][:, :, :0], steps + -steps % _CACHE_BLOCK
        bias = _causal_mask(width, memory.device)[None, None] + (self._position_bias(width) if self.t5 else 0)
        return Cache([(empty, empty)] * len(crossed), crossed, packing.key_mask(empty.dtype), bias.to(empty.dtype))

    def step(self, ids: Tensor, position: int, cache: Cache) -> Tensor:
        """One new token a row."""
        cache.make_room(position)
        x, shape = self._embed(ids, torch.full_like(ids, position)), (len(ids), self.heads, 1, -1)
        bias = cache.bias[:, :, position : position + 1, : cache.own[0][0].shape[2]]

        def attention(weights: Attention, inner: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
            attended = attend(weights.query(inner).view(shape), keys, values, bias, self.scale, 0)
            return weights.out(attended.reshape(len(ids), -1))

        for (own, cross, feed), (keys, values), crossed in zip(self.layers, cache.own, cache.crossed, strict=True):
            inner = self._before(x, own)
            keys[:, :, position, None], values[:, :, position, None] = (
                f(inner).view(shape) for f in (own.key, own.value)
            )
            x = self._add(x, attention(own, inner, keys, values, bias), own)
            if cross:
                x = self._add(x, attention(cross, self._before(x, cross), *crossed, cache.memory_mask), cross)
            x = self._feed(x, feed)
        return self._finish(x)

    def _position_bias(self, width: int) -> Tensor:
        """T5's learned bias, [1, heads, width, width]."""
        bias: Tensor = self.module.block[0].layer[0].SelfAttention.compute_bias(width, width)
        return bias.contiguous()

    def _keys(self, weights: Attention, x: Tensor, packing: Packing) -> KeysValues:
        return packing.padded(weights.key(x), self.heads), packing.padded(weights.value(x), self.heads)

    def _embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        x = self.module.embed_tokens(ids)
        if not self.t5:
            table = self.module.embed_positions
            x = self.module.layernorm_embedding(
                x + torch.nn.functional.embedding(positions + table.offset, table.weight)
            )
        return dropout(x, self.rate)

    def _before(self, x: Tensor, block: Attention | FeedForward) -> Tensor:
        """T5 normalises a block's input, and BART the sum that follows it."""
        x = block.norm(x) if self.t5 else x
        return x.to(_autocast_dtype(x))

    def _add(self, x: Tensor, update: Tensor, block: Attention | FeedForward) -> Tensor:
        x = x + dropout(update, self.rate)
        return x if self.t5 else block.norm(x)

    def _feed(self, x: Tensor, feed: FeedForward) -> Tensor:
        inner = self._before(x, feed)
        hidden = feed.activation(feed.up(inner))
        if feed.gate:
            hidden = hidden.float() * feed.gate(inner)  # the product can pass fp16's range
        return self._add(x, feed.down(dropout(hidden, self.activation_rate)), feed)

    def _finish(self, x: Tensor) -> Tensor:
        return dropout(self.module.final_layer_norm(x), self.rate) if self.t5 else x


def _in_fp32(linear: Linear, x: Tensor) -> Tensor:
    with torch.autocast(x.device.type, enabled=False):
        return linear(x.float())


def _autocast_dtype(x: Tensor) -> torch.dtype:
    casting = x.device.type != "meta" and torch.is_autocast_enabled(x.device.type)
    return torch.get_autocast_dtype(x.device.type) if casting else x.dtype


def _causal_mask(width: int, device: torch.device) -> Tensor:
    return torch.full((width, width), -torch.inf, device=device).triu(1)


def _t5_layer(parts: Any, wrap: Wrap, wide: Wrap) -> Layer:
    def norm(part: Any) -> Linear:
        weight, epsilon = part.layer_norm.weight, part.layer_norm.variance_epsilon
        return lambda x: torch.nn.functional.rms_norm(x, weight.shape, weight, epsilon)  # one kernel on a GPU

    def attention(part: Any, weights: Any) -> Attention:
        return Attention(norm(part), wrap(weights.q), wrap(weights.k), wrap(weights.v), wide(weights.o))

    dense = parts[-1].DenseReluDense
    up, gate = (wrap(dense.wi_0), wrap(dense.wi_1)) if hasattr(dense, "wi_0") else (wrap(dense.wi), None)
    return Layer(
        attention(parts[0], parts[0].SelfAttention),
        attention(parts[1], parts[1].EncDecAttention) if len(parts) == 3 else None,
        FeedForward(norm(parts[-1]), dense.act, up, gate, wide(dense.wo)),
    )


def _bart_layer(layer: Any, wrap: Wrap) -> Layer:
    def attention(norm: Linear, weights: Any) -> Attention:
        return Attention(norm, *map(wrap, (weights.q_proj, weights.k_proj, weights.v_proj, weights.out_proj)))

    return Layer(
        attention(layer.self_attn_layer_norm, layer.self_attn),
        attention(layer.encoder_attn_layer_norm, layer.encoder_attn) if hasattr(layer, "encoder_attn") else None,
        FeedForward(layer.final_layer_norm, layer.activation_fn, wrap(layer.fc1), None, wrap(layer.fc2)),
    )
