"""`pii-trace publish`."""

from pathlib import Path
from typing import Annotated

import typer


def publish(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A finished run's folder.")],
    repository: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The dataset repository.")],
    public: Annotated[
        bool, typer.Option("--public", help="Create a public repository, or upload to one that is public.")
    ] = False,
    allow_unparaphrased: Annotated[
        bool, typer.Option("--allow-unparaphrased", help="Let rows in the source's own wording go public.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and list the files, and send nothing.")] = False,
) -> None:
    """Verify a run's release and upload it to the Hugging Face Hub, privately by default."""
    from pii_trace.release import publish as publishing

    result = publishing.publish(
        run, repository, public=public, allow_unparaphrased=allow_unparaphrased, dry_run=dry_run
    )
    for name, size in result.files.items():
        print(f"{'Uploaded' if result.commit else 'Would upload'} {name} ({size:,} bytes)")
    if result.unlisted:
        print(
            f"Files that the manifest does not list stay here: {len(result.unlisted)}. `pii-trace verify` names them."
        )
    if not result.commit:
        print(f"Dry run: nothing was sent to {repository} ({'public' if public else 'private'}).")
        return
    for name in result.commit.removed:
        print(f"Removed {name}")
    print(f"Published {'publicly' if result.commit.public else 'privately'}: {result.commit.url}")
    if public and not result.commit.public:
        print("The repository was private and stays so, because its history would go public too. See its settings.")
