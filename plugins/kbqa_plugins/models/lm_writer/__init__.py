from kbqa_plugins.models.lm_writer.model import LmWriter as LmWriter
