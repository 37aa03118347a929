# This translation is model-written.
configuration:
  enable_home_tools:
    name: Herramientas del hogar
    description: >-
      Permite a Codex leer tu hogar y, con tu aprobación, controlar dispositivos y
      editar automatizaciones. Lo que lee se envía a OpenAI.
  enable_mcp:
    name: Servidores MCP
    description: >-
      Permite a Codex usar las herramientas de los servidores MCP que añadas en
      sus ajustes. Al desactivarlo se conserva su configuración.
  enable_local_mcp:
    name: Servidores MCP locales
    description: >-
      Permite también servidores MCP de tu propia red. Requiere «Servidores MCP».
  enable_stdio_mcp:
    name: Servidores MCP aislados
    description: >-
      Permite también los servidores del catálogo integrado, que se ejecutan sin
      red ni archivos. Requiere «Servidores MCP».
  enable_browser:
    name: Navegador
    description: >-
      Permite a Codex abrir páginas web públicas en un navegador aislado, que
      ocupa unos 250 MB de memoria mientras se usa.
  max_parallel_turns:
    name: Turnos simultáneos
    description: >-
      En cuántos chats trabaja Codex a la vez, de 1 a 16. Los demás mensajes
      esperan en cola. Elige 1 o 2 en un dispositivo con poca memoria.
  log_level:
    name: Nivel de registro
    description: >-
      Cuánto detalle aparece en la pestaña Registro. Elige debug para investigar un problema.
