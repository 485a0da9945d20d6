from kbqa_plugins.linkers.joint.linker import Joint as Joint
