"""The training loop for plugins. Unlike `kbqa_plugins.toolkit`, this imports torch."""

from kbqa_plugins.common.training_loop import Task, choose_device, load_weights, save_weights, train

__all__ = ["Task", "choose_device", "load_weights", "save_weights", "train"]
