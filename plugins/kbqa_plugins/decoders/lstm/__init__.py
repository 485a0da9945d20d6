from kbqa_plugins.decoders.lstm.decoder import Lstm as Lstm
