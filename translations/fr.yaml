# This translation is model-written.
configuration:
  enable_home_tools:
    name: Outils de la maison
    description: >-
      Permet à Codex de lire votre maison et, avec votre accord, de commander des
      appareils et de modifier des automatisations. Ce qu’il lit est envoyé à
      OpenAI.
  enable_mcp:
    name: Serveurs MCP
    description: >-
      Permet à Codex d’utiliser les outils des serveurs MCP que vous ajoutez dans
      ses réglages. Leur configuration est conservée si vous désactivez cette
      option.
  enable_local_mcp:
    name: Serveurs MCP locaux
    description: >-
      Autorise aussi les serveurs MCP de votre propre réseau. Nécessite « Serveurs
      MCP ».
  enable_stdio_mcp:
    name: Serveurs MCP isolés
    description: >-
      Autorise aussi les serveurs du catalogue intégré, qui s’exécutent sans
      réseau ni fichiers. Nécessite « Serveurs MCP ».
  enable_browser:
    name: Navigateur
    description: >-
      Permet à Codex d’ouvrir des pages web publiques dans un navigateur confiné,
      qui occupe environ 250 Mo de mémoire pendant son utilisation.
  max_parallel_turns:
    name: Réponses simultanées
    description: >-
      Nombre de conversations que Codex traite à la fois, de 1 à 16. Les autres
      messages attendent leur tour. Choisissez 1 ou 2 sur un appareil qui a peu de mémoire.
  log_level:
    name: Niveau de journalisation
    description: >-
      Quantité de détails dans l'onglet Journal. Choisissez debug pour examiner un problème.
