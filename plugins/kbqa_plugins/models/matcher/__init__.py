from kbqa_plugins.models.matcher.model import Matcher as Matcher
