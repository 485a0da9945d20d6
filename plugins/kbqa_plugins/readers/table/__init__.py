from kbqa_plugins.readers.table.reader import Table as Table
