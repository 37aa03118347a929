# This translation is model-written.
configuration:
  enable_home_tools:
    name: ホームツール
    description: >-
      Codex が家の状態を読み取り、承認を得たうえでデバイスの操作やオートメーションの編集を行えるようにします。読み取った内容は OpenAI に送信されます。
  enable_mcp:
    name: MCP サーバー
    description: >-
      設定で追加した MCP サーバーのツールを Codex が使えるようにします。オフにしても設定は保持されます。
  enable_local_mcp:
    name: ローカル MCP サーバー
    description: >-
      自宅のネットワーク上の MCP サーバーも許可します。「MCP サーバー」が必要です。
  enable_stdio_mcp:
    name: 隔離された MCP サーバー
    description: >-
      ネットワークにもファイルにもアクセスしない、内蔵カタログのサーバーも許可します。「MCP サーバー」が必要です。
  enable_browser:
    name: ブラウザー
    description: >-
      隔離されたブラウザーで公開ウェブページを開けるようにします。使用中は約 250 MB のメモリを使います。
  max_parallel_turns:
    name: 同時に実行するターン数
    description: >-
      Codex が同時に処理するチャットの数です（1〜16）。それを超えるメッセージは順番を待ちます。メモリの少ない機器では 1 か 2 を選んでください。
  log_level:
    name: ログレベル
    description: >-
      「ログ」タブに表示する情報の量です。問題を調べるときは debug を選んでください。
