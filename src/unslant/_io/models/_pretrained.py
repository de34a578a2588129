"""Loading a whole Transformers or sentence-transformers model. No code and no pickle of the model's is ever run."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ..._base import InputError, as_path, explained, require_extra, some
from ..sources import hub_files, local_path
from ._model_files import MODULES, OTHER_WEIGHTS

_FILES = [
    *("config.json", "generation_config.json", "model.safetensors", "model-*.safetensors", "model.safetensors.*.json"),
    *("tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "vocab.*", "merges.txt", "*.model", "*.spm"),
]
_SAFELY = {"local_files_only": True, "trust_remote_code": False}


def model_folder(source: str) -> Path:
    """The folder of `hf:owner/name`, of `hf:owner/name@revision`, or of a local model."""
    for module in ("torch", "transformers"):
        require_extra(module, "torch", f"Running {source}")
    folder = hub_files(source, _FILES) if source.startswith("hf:") else as_path(source)
    if not os.path.isfile(folder / "config.json"):
        raise InputError(f"{source} is not a model with a config.json. Name a model's folder, or hf:owner/name.")
    if not any(folder.glob("model*.safetensors")):
        raise InputError(
            f"{source} has no model.safetensors. Name a model saved as safetensors: "
            "PyTorch's own files are pickles, which can run code."
        )
    return folder


def quieten() -> None:
    """Transformers would list every unused head, and draw bars of its own."""
    import transformers

    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()


def load_model(folder: Path, source: str, auto_class: str) -> tuple[Any, Any]:
    """The tokenizer, and the model in float32, on a GPU where there is one."""
    import torch
    import transformers

    quieten()
    with explained(f"Cannot load {source}", "Check that it is whole, of the right kind, and needs no code of its own."):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_SAFELY)
        model, loading = getattr(transformers, auto_class).from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **_SAFELY
        )
    if lacking := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        raise InputError(f"{source} lacks the weights {some(lacking, 2)}, which would be random. Use a whole model.")
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:  # Transformers makes an empty one without a word.
        raise InputError(f"{source} has no tokenizer. Save its tokenizer beside it.")
    return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def load_sentence_model(source: str) -> tuple[Any, Path]:
    """The SentenceTransformer, and the folder that it was loaded from."""
    require_extra("sentence_transformers", "torch", f"Running {source}")
    root = hub_files(source, None, OTHER_WEIGHTS) if source.startswith("hf:") else local_path(source)
    if not os.path.isfile(root / MODULES):
        raise InputError(f"{source} is not a sentence-transformers model: it has no {MODULES}. Name one that is.")
    from sentence_transformers import SentenceTransformer

    quieten()
    with running(source):
        return SentenceTransformer(str(root), model_kwargs={"use_safetensors": True}, **_SAFELY), root


def running(source: str) -> AbstractContextManager[None]:
    """Explains any failure of a sentence-transformers model."""
    way_out = "Check that it is whole, is saved as safetensors, and needs no code of its own."
    return explained(f"Cannot run {source}", way_out)
