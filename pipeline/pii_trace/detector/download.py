"""Find a model's files: in a folder, in the Hugging Face cache, or else on the Hub."""

import json
from fnmatch import filter as filter_names
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import HfApi, constants, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from pii_trace.console import err
from pii_trace.errors import PiiTraceError, UsageError

# Never code, and never the same weights in a second format.
TOKENIZER_FILES = ("tokenizer.json", "vocab.*", "*.model")
SMALL_FILES = ("config.json", "tokenizer_config.json", "*_tokens*.json", "merges.txt", *TOKENIZER_FILES)
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
# The second head of `local` was trained on the hidden states of these very weights, and would misread any others.
REVISIONS = {"openai/privacy-filter": "7ffa9a043d54d1be65afb281eddf0ffbe629385b"}
LONGEST_WAIT = 86_400  # seconds


def fetch(model: str) -> Path:
    """The folder of a model. Only one that is not on this machine yet causes a connection."""
    if (folder := Path(model).expanduser()).is_dir():
        if not _is_complete(folder):
            raise UsageError(
                f"{model} is not a model's folder: it needs config.json, a tokenizer and model.safetensors."
            )
        return folder
    try:
        validate_repo_id(model)
    except HFValidationError:
        raise UsageError(f"'{model}' is neither a folder nor a model's name on the Hub (OWNER/NAME).") from None
    revision = REVISIONS.get(model)
    config = try_to_load_from_cache(model, "config.json", revision=revision)
    if isinstance(config, str) and _is_complete(Path(config).parent):
        return Path(config).parent
    return _download(model, revision)


def _is_complete(folder: Path) -> bool:
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in TOKENIZER_FILES)
    return has_tokenizer and (folder / "config.json").is_file() and any(_has(folder, name) for name in WEIGHT_FILES)


def _has(folder: Path, weights: str) -> bool:
    index = folder / f"{weights}.index.json"
    parts = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else [weights]
    return all((folder / part).is_file() for part in parts)


def _download(model: str, revision: str | None) -> Path:
    # Users of a mirror may set this to years, which overflows in the HTTP library. It overrides any argument.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    try:
        info = HfApi().model_info(model, revision=revision, files_metadata=True, timeout=30)
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or () if "/" not in file.rfilename}
        small = [name for name in sizes if any(fnmatch(name, pattern) for pattern in SMALL_FILES)]
        weights = filter_names(sizes, "model*.safetensors*") or filter_names(sizes, "pytorch_model*.bin*")
        if not weights or "config.json" not in small:
            raise UsageError(f"{model} is not a transformers model: it lacks config.json or its weights.")
        gigabytes = sum(sizes[name] for name in small + weights) / 1e9
        err.print(f"Downloading {model} ({gigabytes:.1f} GB) to the Hugging Face cache. This happens once.")
        snapshot_download(model, revision=revision, allow_patterns=small)  # first: the weights mark a finished download
        return Path(snapshot_download(model, revision=revision, allow_patterns=weights))
    except PiiTraceError:
        raise
    except Exception as error:  # the client raises its own errors, its HTTP library's and the disk's
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise UsageError(
                f"'{model}' is neither a folder nor a model that you may read on the Hub. "
                "Check the name, or set HF_TOKEN."
            ) from None
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise PiiTraceError(
            f"{model} is not on this machine and could not be downloaded ({cause}). Check the connection and the free "
            "disk space, or copy the model into the Hugging Face cache. The `rules` detector needs no model."
        ) from None
