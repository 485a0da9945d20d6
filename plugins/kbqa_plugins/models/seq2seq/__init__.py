from kbqa_plugins.models.seq2seq.model import Seq2Seq as Seq2Seq
