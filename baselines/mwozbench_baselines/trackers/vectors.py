"""Starts word vectors from the input embeddings of a model on the Hugging Face hub, or in a folder."""

import torch
import transformers

from mwozbench.core.errors import MwozbenchError


@torch.no_grad()
def start_from_vectors(weight: torch.Tensor, words: list[str], name: str) -> None:
    """A word is the mean of its pieces. Principal components bring it to our size, and it keeps our deviation."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(
            name, dtype=torch.float32, trust_remote_code=False, use_kernels=False
        )
        table = model.get_input_embeddings().weight
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        pieces = tokenizer(words, add_special_tokens=False)["input_ids"]
    except Exception as error:  # the hub client, the loaders and the file formats each have their own
        reason = str(error).strip().partition("\n")[0]
        raise MwozbenchError(
            f"Could not load --vectors {name}: {reason}\nCheck the name and the network, or give --vectors none."
        ) from None
    rows = [row for row, ids in enumerate(pieces) if ids]
    vectors = torch.stack([table[pieces[row]].mean(0) for row in rows])
    left, sizes, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    reduced = (left * sizes)[:, : weight.shape[1]]
    weight[rows, : reduced.shape[1]] = reduced * weight.std() / reduced.std()
