from kbqa_plugins.linkers.ner_facc1.linker import NerFacc1 as NerFacc1
