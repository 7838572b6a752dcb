# yaml-language-server: $schema=../../../schemas/plugin.schema.json
id: chat-shim
name: The Weather Choir's chat server
version: "1"
claims:
  - {host: chat.example.net, ports: [7000], protocols: [tcp]}
caveats:
  - The words were written by other visitors as the work ran. These are a fixed few, said in turn.
