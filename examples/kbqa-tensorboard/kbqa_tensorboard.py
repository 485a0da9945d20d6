"""Sends a run's loss curves to TensorBoard."""

from torch.utils.tensorboard import SummaryWriter

from kbqa.hooks import Event, hookimpl

_writers: list[SummaryWriter] = []


@hookimpl
def kbqa_event(event: Event) -> None:
    details = event.details
    if event.name == "run_started":
        _writers.append(SummaryWriter(f"tensorboard/{details['folder'].name}"))
    elif event.name == "epoch_finished" and _writers:
        _writers[-1].add_scalar(f"{details['curve']}/loss", details["loss"], details["epoch"])
    elif event.name == "run_finished":
        _writers.pop().close()
