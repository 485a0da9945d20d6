from kbqa_plugins.kbs.sql.backend import Sql as Sql
