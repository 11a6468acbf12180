# A `command` teammate. It answers with the ids of the mail in its prompt, or dies in mid-turn when the harness says so.
echo "$PPID" > supervisor.pid
ids=$(sed -n 's/^<team-.* message_id="\(msg-[0-9]*\)".*/read \1;/p')
sleep 0.2
rm doom 2>/dev/null && kill -KILL $$
echo $ids
