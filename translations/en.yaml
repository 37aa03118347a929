# This text is model-written.
configuration:
  enable_home_tools:
    name: Home tools
    description: >-
      Lets Codex read your home and, with your approval, control devices and edit
      automations. What it reads is sent to OpenAI.
  enable_mcp:
    name: MCP servers
    description: >-
      Lets Codex use the tools of MCP servers that you add in its settings.
      Switching this off keeps their settings.
  enable_local_mcp:
    name: Local MCP servers
    description: >-
      Also allows MCP servers on your own network. Needs MCP servers.
  enable_stdio_mcp:
    name: Isolated MCP servers
    description: >-
      Also allows the built-in catalogue of servers, which run with no network and
      no files. Needs MCP servers.
  enable_browser:
    name: Browser
    description: >-
      Lets Codex open public web pages in a confined browser, which takes about
      250 MB of memory while in use.
  max_parallel_turns:
    name: Parallel turns
    description: >-
      How many chats Codex works on at once, from 1 to 16. Further messages wait
      in line. Choose 1 or 2 on a device with little memory.
  log_level:
    name: Log level
    description: >-
      How much appears in the Log tab. Choose debug while you look into a problem.
