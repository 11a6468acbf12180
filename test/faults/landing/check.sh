# The project's check. Every file in uses/ must name the current version, and no draft may be left.
test ! -e draft.txt && ! grep -rqvxFf version.txt uses || exit 1
# One tree in eight fails the first time that it is checked.
sum=$(cat version.txt hot/* own/* mine/* | cksum | cut -d' ' -f1)
[ $((sum % 8)) != 0 ] || ! mkdir "$ROUND/flaked/$sum" 2>/dev/null
