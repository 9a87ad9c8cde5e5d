"""The settings of a training run, from a TOML file and command-line options."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt

from pii_trace.settings import Settings, read_toml, validated


class TrainSettings(Settings):
    backbone: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A name on the Hub or a folder: an encoder, a decoder (which is made bidirectional) or a trained model."""
    epochs: PositiveInt | None = None
    """By default 3, or up to 30 if the data is so small that 3 would be under 400 steps."""
    learning_rate: PositiveFloat = 2e-4
    """AdamW's peak rate, after a warm-up over the first 6% of the run. It then falls to zero."""
    window: int = Field(default=256, ge=16)
    """The tokens that the model reads at once, in training and in use; at most what the backbone allows."""
    batch_tokens: PositiveInt = 1024
    """The tokens in a batch, padding included. A longer window goes alone."""
    accumulation: PositiveInt = 1
    """The batches that make one step."""
    train_embeddings: bool = False
    """Frozen embeddings are quicker, and keep the languages that your data lacks in line with the others."""
    dropout: bool = False
    """Use an encoder's dropout. Fresh values already hinder learning by heart, and it is slow on a CPU."""
    gradient_checkpointing: bool = False
    """Trade time for memory."""
    tag_loss_weight: PositiveFloat = 1.5
    """The weight of the tag loss."""
    sensitivity_loss_weight: float = Field(default=0.3, ge=0)
    """The weight of the sensitivity loss."""
    class_weight_power: float = Field(default=0.15, ge=0, le=1)
    """A tag's loss is weighted by its rarity to this power. Higher favours recall."""
    fresh_values: bool = True
    """Draw new realistic values into the spans for each epoch. Without it, the model may learn the data's own."""
    dataset_weights: tuple[PositiveFloat, ...] = ()
    """For each dataset, how often an epoch sees each of its conversations, on average. By default once."""
    validation: float = Field(default=0.1, ge=0, lt=1)
    """The share of records to validate on. A release brings its own validation split."""
    limit: PositiveInt | None = None
    """Read at most this many conversations of each dataset, or of each split of a release."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """It decides the values drawn, the order of the batches and the dropout."""
    checkpoint_seconds: float = Field(default=60, ge=0)
    """The time between checkpoints. A resumed run may change it, unlike the other settings."""
    prefect_api_url: str | None = None
    """Your own Prefect server; by default the run starts a private one. A resumed run may change it too."""


def load_settings(path: Path | None = None, **options: object) -> TrainSettings:
    """The settings of a TOML file, and then the options that are not None."""
    given = {name: value for name, value in options.items() if value is not None}
    return validated(TrainSettings, (read_toml(path) if path else {}) | given)
