"""Loads a pretrained sequence-to-sequence model, or builds an untrained one, and gives it the added tokens.

No code that comes with a model is ever run, and no kernel from the Hub, which transformers would fetch on a GPU.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
import transformers

from mwozbench.core.errors import MwozbenchError

from ..machine import is_out_of_memory
from .settings import MintlSettings
from .untrained import SHAPES, untrained
from .vocabulary import END_RESPONSE, END_STATE, END_USER, Vocabulary

_DROPOUT_KEYS = "dropout_rate", "dropout", "attention_dropout", "activation_dropout"


def load_backbone(settings: MintlSettings, texts: Iterable[str]) -> tuple[Any, Vocabulary]:
    """`texts` is read only for an untrained backbone, whose vocabulary is their words."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    random = settings.backbone in SHAPES
    if random:
        config, tokenizer = untrained(settings.backbone, texts)
        backbone = _built(config, settings.dropout)
    else:
        backbone, tokenizer = _pretrained(settings.backbone, settings.dropout)
    known = len(tokenizer)
    vocabulary = Vocabulary(tokenizer, settings.offer_token)
    _resize(backbone, len(vocabulary), known)
    if not random:
        for weight in dict.fromkeys([backbone.get_input_embeddings().weight, backbone.get_output_embeddings().weight]):
            _start_from_words(weight, vocabulary, known)
    return _only_greedy(backbone), vocabulary


def saved_backbone(folder: Path, settings: MintlSettings) -> tuple[Any, Vocabulary]:
    """With random weights, and no need for the backbone's own files."""
    transformers.logging.set_verbosity_error()
    backbone = _built(_config(str(folder)), settings.dropout)
    # As resizing left it for training: one module embeds for the encoder and the decoder, and a hook on it sees both.
    backbone.set_input_embeddings(backbone.get_input_embeddings())
    return _only_greedy(backbone), Vocabulary(_tokenizer(str(folder)), settings.offer_token)


def _config(name: str) -> Any:
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    config._attn_implementation = config._experts_implementation = None  # these can name code on the Hub
    return config


def _tokenizer(name: str) -> Any:
    return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def _built(config: Any, dropout: float | None) -> Any:
    return transformers.AutoModelForSeq2SeqLM.from_config(
        _with_dropout(config, dropout), dtype=torch.float32, trust_remote_code=False
    )


def _pretrained(name: str, dropout: float | None) -> tuple[Any, Any]:
    try:
        config = _with_dropout(_config(name), dropout)
        if not config.is_encoder_decoder:
            raise ValueError(f"it is a {config.model_type} model, which has no encoder and decoder")
        backbone = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False, use_kernels=False
        )
        return backbone, _tokenizer(name)
    except Exception as error:  # the hub client, the loaders and the file formats each have their own
        if is_out_of_memory(error):
            raise
        reason = str(error).strip().partition("\n")[0]
        raise MwozbenchError(
            f"Could not load the backbone {name}: {reason}\nCheck the name and the network, or give --backbone "
            "another sequence-to-sequence model, or a folder that `save_pretrained` wrote."
        ) from None


def _with_dropout(config: Any, rate: float | None) -> Any:
    """None keeps the backbone's own rates."""
    if rate is not None:
        for part in (config, *(getattr(config, name) for name in config.sub_configs)):
            part.update({key: rate for key in _DROPOUT_KEYS if hasattr(part, key)})
    return config


def _only_greedy(backbone: Any) -> Any:
    """Without the backbone's own settings for `generate`, such as beams or a ban on repeated words."""
    backbone.generation_config = transformers.GenerationConfig()
    return backbone


def _resize(backbone: Any, size: int, known: int) -> None:
    """Resizing ties the output head to the embeddings, even where it was its own, as in T5 1.1 and Flan-T5."""
    before = backbone.get_output_embeddings().weight
    own_head = None if before is backbone.get_input_embeddings().weight else before.detach().clone()
    backbone.resize_token_embeddings(size, mean_resizing=False)
    head = backbone.get_output_embeddings()
    head.out_features = size
    if own_head is not None:
        head.weight = torch.nn.Parameter(head.weight.detach().clone())
        head.weight.data[:known] = own_head[:known]


@torch.no_grad()
def _start_from_words(weight: torch.Tensor, vocabulary: Vocabulary, known: int) -> None:
    """Embeddings move little in fine-tuning, so an added token starts near its meaning, at a usual size.

    The random part keeps it apart from the words themselves, which a tied head must tell it from.
    """
    size = weight[:known].norm(dim=1).median()
    for token, words in vocabulary.added.items():
        if vocabulary[token] >= known:
            pieces = vocabulary.encode(words)
            if token in (END_STATE, END_RESPONSE, END_USER):
                pieces += [vocabulary.tokenizer.eos_token_id] * 2
            directions = torch.stack([weight[pieces].mean(0), torch.randn(weight.shape[1])])
            mixed = torch.tensor([1.0, 0.7]) @ torch.nn.functional.normalize(directions)
            weight[vocabulary[token]] = mixed * size / mixed.norm()
