from kbqa_plugins.encoders.bert.encoder import Bert as Bert
