projectgate_library(lua PUBLIC live PRIVATE PkgConfig::luajit)
projectgate_embed(lua lua_sandbox lua/sandbox/*.lua)
projectgate_embed(lua lua_builtins lua/builtin/*.lua)
projectgate_embed(lua lua_stub lua/button/stub.lua)
