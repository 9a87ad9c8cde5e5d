"""What the release holds, and how it is split."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from pii_trace.settings import Settings

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


class ReleaseSettings(Settings):
    validation: float = Field(0.1, ge=0, le=1)
    """The share of rows in the validation split."""
    test: float = Field(0.1, ge=0, le=1)
    """The share of rows in the test split. The rest is `train`."""
    license: str | None = Field(None, pattern=r"^[a-z0-9][a-z0-9.+-]{0,63}$")
    """The Hub's id of the dataset's licence, such as `cc-by-4.0`. By default the card states none."""
    title: str = Field("Conversations with synthetic, span-labelled PII", pattern=r"^[^\r\n]{1,200}$")
    """The heading of the card."""
    description: str = ""
    """Your own Markdown for the top of the card, such as where the conversations came from and whom to credit."""
    pii_trace_layout: bool = False
    """Also write the rows in the layout of the public PII-TRACE sample, as the config `pii-trace`."""

    @property
    def shares(self) -> dict[Split, float]:
        return {"train": round(1 - self.validation - self.test, 9), "validation": self.validation, "test": self.test}

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.shares["train"] < 0:
            raise ValueError("validation and test are shares of the rows, so together they cannot exceed 1")
        return self
