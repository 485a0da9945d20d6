from kbqa_plugins.readers.table.reader import TableReader as TableReader
