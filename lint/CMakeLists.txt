projectgate_library(lint PUBLIC policy)
projectgate_embed(lint builtin_schemas lint/schemas/*.txt)
