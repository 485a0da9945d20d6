from kbqa_plugins.encoders.glove.encoder import Glove as Glove
