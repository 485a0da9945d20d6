from kbqa_plugins.models.general.model import General

__all__ = ["General"]
