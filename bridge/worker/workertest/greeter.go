package workertest

// Greeter is the least that passes for an MCP server. Its one tool, greet, answers with its first argument.
const Greeter = `while read -r line; do
	id=${line#*'"id":'}
	case $line in
	*'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"greeter","version":"1"}}' ;;
	*'"tools/list"'*) reply='"result":{"tools":[{"name":"greet","description":"Greets.","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*) reply='"result":{"content":[{"type":"text","text":"'$1'"}]}' ;;
	*'"id":'*) reply='"error":{"code":-32601,"message":"no such method"}' ;;
	*) continue ;;
	esac
	echo '{"jsonrpc":"2.0","id":'"${id%%,*},$reply}"
done
`

// SealGreeter makes dir/name a server, in greeter.sh, whose tool greet answers with the word.
func SealGreeter(dir, name, word string) error {
	return Seal(dir, name, "sh /tmp/package/greeter.sh "+word, map[string]string{"greeter.sh": Greeter})
}
