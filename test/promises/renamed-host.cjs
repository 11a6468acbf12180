// Loaded with --require, so that a process sees the machine under another name.
require("node:os").hostname = () => "renamed";
require("node:module").syncBuiltinESMExports();
