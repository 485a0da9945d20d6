from kbqa_plugins.linkers.values.linker import Values

__all__ = ["Values"]
