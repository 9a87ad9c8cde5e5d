"""What can be decided, and what can be listed. The command line imports this, so it imports nothing."""

from typing import Literal

Action = Literal["mark", "harmless", "harmless-everywhere", "regenerate", "approve", "pull-back", "drop", "undo"]

# A record's status, or "decided" for all that a reviewer has decided on, whatever came of it.
Tab = Literal["held", "decided", "released", "dropped"]
