# This translation is model-written.
configuration:
  enable_home_tools:
    name: Huistools
    description: >-
      Laat Codex je huis uitlezen en, met jouw goedkeuring, apparaten bedienen en
      automatiseringen bewerken. Wat het leest, wordt naar OpenAI gestuurd.
  enable_mcp:
    name: MCP-servers
    description: >-
      Laat Codex de tools gebruiken van MCP-servers die je in de instellingen
      toevoegt. Bij uitschakelen blijven hun instellingen bewaard.
  enable_local_mcp:
    name: Lokale MCP-servers
    description: >-
      Staat ook MCP-servers in je eigen netwerk toe. Vereist ‘MCP-servers’.
  enable_stdio_mcp:
    name: Geïsoleerde MCP-servers
    description: >-
      Staat ook de servers uit de ingebouwde catalogus toe, die zonder netwerk en
      bestanden draaien. Vereist ‘MCP-servers’.
  enable_browser:
    name: Browser
    description: >-
      Laat Codex openbare webpagina’s openen in een afgeschermde browser, die
      tijdens gebruik ongeveer 250 MB geheugen inneemt.
  max_parallel_turns:
    name: Gelijktijdige beurten
    description: >-
      Aan hoeveel chats Codex tegelijk werkt, van 1 tot 16. Andere berichten
      wachten op hun beurt. Kies 1 of 2 op een apparaat met weinig geheugen.
  log_level:
    name: Logniveau
    description: >-
      Hoeveel er op het tabblad Logboek verschijnt. Kies debug om een probleem te onderzoeken.
