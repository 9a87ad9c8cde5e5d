"""One commit to a dataset repository on the Hugging Face Hub."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from pii_trace.errors import PiiTraceError, UsageError

# What the card's patterns would load as rows. Any other file in the repository is left alone.
DATA_FILE = re.compile(r"(?:data|pii-trace)/(?:train|validation|test)-[^/]*")


@dataclass(frozen=True, slots=True)
class Commit:
    url: str
    public: bool
    removed: tuple[str, ...]


def check_name(repository: str) -> None:
    try:
        validate_repo_id(repository)
    except HFValidationError:
        pass
    else:
        if "/" in repository:
            return
    raise UsageError(f"{repository!r} is not a repository's name. Use OWNER/NAME, such as acme/support-pii.")


def upload(repository: str, files: Mapping[str, Path], message: str, public: bool) -> Commit:
    """A repository that exists keeps its visibility: making it public would expose its history too."""
    token = get_token()
    if not token:
        raise UsageError(
            "No Hugging Face token was found. Set HF_TOKEN to one with write access, or run `hf auth login`."
        )
    try:
        return _commit(HfApi(token=token), repository, files, message, public)
    except PiiTraceError:
        raise
    except Exception as error:  # the client raises its transport's errors, and wraps failed uploads in RuntimeError
        raise _explained(error, repository) from None


def _commit(api: HfApi, repository: str, files: Mapping[str, Path], message: str, public: bool) -> Commit:
    url = api.create_repo(repository, repo_type="dataset", private=not public, exist_ok=True)
    found = api.dataset_info(repository)
    if not found.private and not public:
        raise UsageError(f"{repository} is already public. Pass --public to publish there, or choose another name.")
    remote = (sibling.rfilename for sibling in found.siblings or ())
    stale = tuple(name for name in remote if DATA_FILE.fullmatch(name) and name not in files)
    api.create_commit(
        repository,
        [*(CommitOperationAdd(name, path) for name, path in files.items()), *map(CommitOperationDelete, stale)],
        repo_type="dataset",
        commit_message=message,
        parent_commit=found.sha,  # the list of stale files holds only for this commit
    )
    return Commit(str(url), not found.private, stale)


def _explained(error: BaseException, repository: str) -> PiiTraceError:
    if type(error) is ValueError and isinstance(error.__cause__, HfHubHTTPError):
        return UsageError(f"The Hub refused the card; check release.license. {' '.join(str(error).split())}")
    while not isinstance(error, HfHubHTTPError) and isinstance(error.__cause__, HfHubHTTPError | OSError):
        error = error.__cause__
    if isinstance(error, OfflineModeIsEnabled):
        return UsageError("HF_HUB_OFFLINE is set. Unset it to publish.")
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if status in (401, 403, 404):
        return UsageError(f"The Hub answered {status}. Check the owner, and that the token may write to {repository}.")
    if status == 412:
        return PiiTraceError(f"{repository} was changed during the upload, so nothing was committed. Publish again.")
    cause = f"the Hub answered {status}" if status else type(error).__name__
    return PiiTraceError(
        f"The upload did not finish ({cause}). The repository never holds part of a release: publish again."
    )
