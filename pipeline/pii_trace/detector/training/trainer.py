"""The training loop. The seed and the step decide every random choice, so a resumed run ends as an unbroken one."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import ceil
from pathlib import Path
from statistics import fmean

import torch
from accelerate import Accelerator
from pydantic import BaseModel
from torch import Tensor

from pii_trace.console import err, progress_bars
from pii_trace.detector.download import fetch
from pii_trace.detector.hardware import best_device, best_dtype
from pii_trace.detector.padded import explaining_faults
from pii_trace.detector.tracer import Tracer, joint_loss, new_tracer, save_tracer
from pii_trace.detector.training.data import Data, epoch_conversations, validation_conversations
from pii_trace.detector.training.examples import Example, class_weights, make_examples, shuffled_batches, to_tensors
from pii_trace.detector.training.report import Epoch, describe, write_report
from pii_trace.detector.training.settings import TrainSettings
from pii_trace.errors import PiiTraceError
from pii_trace.files import replacing
from pii_trace.records import Conversation, Detection
from pii_trace.scoring.metrics import score

WARM_UP = 0.06
HEAD_RATE_FACTOR = 10  # the heads start from nothing
FEWEST_EPOCHS, MOST_EPOCHS, FEWEST_STEPS = 3, 30, 400
LONGEST_EAGER_WINDOW = 512  # on a CPU the fused attention's backward pass is slow, and pays only in memory

Step = Sequence[Sequence[Example]]  # the batches whose gradients are added up


class Progress(BaseModel):
    finished: list[Epoch] = []
    losses: list[float] = []  # of each step so far in the current epoch
    seconds: float = 0


def _trainable_tracer(data: Data, settings: TrainSettings) -> Tracer:
    folder = fetch(settings.backbone)
    verdicts = {conversation.sensitive for conversation in data.all_train()}
    judges_sensitivity = verdicts >= {True, False} and settings.sensitivity_loss_weight > 0
    with explaining_faults(settings.backbone):
        tracer = new_tracer(folder, settings.window, judges_sensitivity)
        if settings.gradient_checkpointing:
            tracer.backbone.activation_checkpointing_enable()
    tracer.backbone.get_input_embeddings().requires_grad_(settings.train_embeddings)
    if best_device().type == "cpu" and tracer.window <= LONGEST_EAGER_WINDOW:
        tracer.backbone.set_attn_implementation("eager")
    for module in tracer.modules():
        if isinstance(module, torch.nn.Dropout) and not settings.dropout:
            module.p = 0
    return tracer


def _share_of_peak_rate(done: float) -> float:
    """It rises over the warm-up, and then falls to zero."""
    return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))


def _metrics(gold: Sequence[Conversation], found: Sequence[Detection]) -> dict[str, float | None]:
    metrics = {name: each.value for name, each in score(gold, [detection.spans for detection in found]).items()}
    right = [
        conversation.sensitive == detection.sensitive
        for conversation, detection in zip(gold, found, strict=True)
        if None not in (conversation.sensitive, detection.sensitive)
    ]
    return metrics | {"sensitivity_accuracy": fmean(right) if right else None}


@contextmanager
def _explaining_a_full_gpu() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if "out of memory" not in str(error):  # CUDA has a class for it, but MPS only these words
            raise
        raise PiiTraceError(
            "The GPU ran out of memory. Free some and run the same command again, or start in a new folder with a "
            "lower batch_tokens or window, or with gradient_checkpointing."
        ) from None


class Trainer:
    def __init__(self, data: Data, settings: TrainSettings, checkpoint: Path) -> None:
        self.data, self.settings, self.checkpoint = data, settings, checkpoint
        torch.manual_seed(settings.seed)
        self.tracer = _trainable_tracer(data, settings)
        self.accelerator = Accelerator(mixed_precision="bf16" if best_dtype(best_device()) == torch.bfloat16 else "no")
        self.tracer.to(self.accelerator.device)
        self.trained = {name: weight for name, weight in self.tracer.named_parameters() if weight.requires_grad}
        backbone = [weight for name, weight in self.trained.items() if name.startswith("backbone.")]
        heads = [weight for name, weight in self.trained.items() if not name.startswith("backbone.")]
        groups = [{"params": backbone, "factor": 1}, {"params": heads, "factor": HEAD_RATE_FACTOR}]
        self.optimizer = torch.optim.AdamW(groups, fused=True)

        self._steps = lru_cache(maxsize=1)(self._draw_steps)  # the first epoch's also decide how many there are
        self.epochs = settings.epochs or min(MOST_EPOCHS, max(FEWEST_EPOCHS, ceil(FEWEST_STEPS / len(self._steps(0)))))
        self.validation = validation_conversations(data, settings)
        err.print(f"Training on {len(data.all_train()):,} conversations, on {self.accelerator.device.type}.")
        self.progress = self._resume() if checkpoint.exists() else Progress()
        self.saved_at = time.monotonic()

    def train_epoch(self) -> None:
        """Finish the current epoch, and validate."""
        progress, epoch = self.progress, len(self.progress.finished)
        title, steps = f"Epoch {epoch + 1} of {self.epochs}", self._steps(epoch)
        examples = [example for step in steps for batch in step for example in batch]
        weights = class_weights(examples, self.settings.class_weight_power).to(self.accelerator.device)
        self.tracer.train()
        bars = progress_bars()
        bars.live.transient, bars.disable = True, not err.is_terminal
        with bars, _explaining_a_full_gpu():
            bar = bars.add_task(title, total=len(steps), completed=len(progress.losses))
            for index in range(len(progress.losses), len(steps)):
                started = time.monotonic()
                torch.manual_seed(hash((self.settings.seed, epoch, index)))
                done = (epoch + (index + 0.5) / len(steps)) / self.epochs
                progress.losses.append(self._learn(steps[index], weights, _share_of_peak_rate(done)))
                progress.seconds += time.monotonic() - started
                if time.monotonic() - self.saved_at >= self.settings.checkpoint_seconds:
                    self._save()
                bars.advance(bar)
        result = Epoch(
            loss=fmean(progress.losses),
            tokens=sum(len(example.ids) for example in examples),
            seconds=progress.seconds,
            validation=self._validate(),
        )
        self.progress = Progress(finished=[*progress.finished, result])
        err.print(f"{title}: {result.summary()}")

    def export(self, folder: Path, fingerprint: str) -> None:
        save_tracer(self.tracer, folder)
        device, epochs = self.accelerator.device.type, self.progress.finished
        report = describe(self.data, self.settings, fingerprint, device, self.tracer.judges_sensitivity, epochs)
        write_report(report, folder)

    def _draw_steps(self, epoch: int) -> list[Step]:
        examples = make_examples(epoch_conversations(self.data, self.settings, epoch), self.tracer)
        rng, count = random.Random(f"{self.settings.seed} {epoch} order"), self.settings.accumulation
        batches = shuffled_batches(examples, self.tracer.frame, self.settings.batch_tokens, rng)
        return [batches[first : first + count] for first in range(0, len(batches), count)]

    def _learn(self, step: Step, weights: Tensor, rate: float) -> float:
        settings, total = self.settings, 0.0
        for batch in step:
            ids, mask, tags, sensitive = (each.to(weights.device) for each in to_tensors(batch, self.tracer.frame))
            with self.accelerator.autocast():
                output = self.tracer(ids, mask)
            loss = joint_loss(
                output, tags, sensitive, weights, settings.tag_loss_weight, settings.sensitivity_loss_weight
            )
            self.accelerator.backward(loss / len(step))
            total += loss.item() / len(step)
        if not self.accelerator.clip_grad_norm_(self.trained.values(), 1.0).isfinite():
            raise PiiTraceError("Training diverged. Start again in a new folder, with a lower learning_rate.")
        for group in self.optimizer.param_groups:
            group["lr"] = settings.learning_rate * group["factor"] * rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return total

    def _validate(self) -> dict[str, float | None]:
        if not self.validation:
            return {}
        with self.accelerator.autocast():
            return _metrics(self.validation, self.tracer.eval().detector()(self.validation))

    def _save(self) -> None:
        state = {
            "weights": self.trained,
            "optimizer": self.optimizer.state_dict(),
            "progress": self.progress.model_dump(),
        }
        with replacing(self.checkpoint) as file:
            torch.save(state, file)
        self.saved_at = time.monotonic()

    def _resume(self) -> Progress:
        state = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
        self.tracer.load_state_dict(state["weights"], strict=False)  # the frozen weights are the backbone's own
        self.optimizer.load_state_dict(state["optimizer"])
        progress = Progress.model_validate(state["progress"])
        err.print(f"Going on from step {len(progress.losses)} of epoch {len(progress.finished) + 1}.")
        return progress
