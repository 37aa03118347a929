# This translation is model-written.
configuration:
  enable_home_tools:
    name: Zuhause-Werkzeuge
    description: >-
      Codex darf dein Zuhause auslesen und mit deiner Zustimmung Geräte steuern
      und Automationen bearbeiten. Was es liest, wird an OpenAI gesendet.
  enable_mcp:
    name: MCP-Server
    description: >-
      Codex darf die Werkzeuge der MCP-Server nutzen, die du in den Einstellungen
      hinzufügst. Beim Ausschalten bleiben ihre Einstellungen erhalten.
  enable_local_mcp:
    name: Lokale MCP-Server
    description: >-
      Erlaubt auch MCP-Server im eigenen Netzwerk. Erfordert „MCP-Server“.
  enable_stdio_mcp:
    name: Isolierte MCP-Server
    description: >-
      Erlaubt auch die Server des eingebauten Katalogs, die ohne Netzwerk und
      Dateien laufen. Erfordert „MCP-Server“.
  enable_browser:
    name: Browser
    description: >-
      Codex darf öffentliche Webseiten in einem abgeschotteten Browser öffnen, der
      dabei etwa 250 MB Arbeitsspeicher belegt.
  max_parallel_turns:
    name: Gleichzeitige Antworten
    description: >-
      An wie vielen Chats Codex gleichzeitig arbeitet, von 1 bis 16. Weitere
      Nachrichten warten. Wähle 1 oder 2 auf einem Gerät mit wenig Arbeitsspeicher.
  log_level:
    name: Protokollstufe
    description: >-
      Wie viel im Tab „Protokoll“ erscheint. Wähle debug, um ein Problem zu untersuchen.
