#!/bin/sh
# Adds the app in this folder to the desktop's menu. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/balancer.desktop"
    printf 'Exec="%s/balancer-gui" %%f\nIcon=%s/balancer.png\n' "$here" "$here"
} >"$menu/balancer.desktop"
echo "Balancer is in the menu. To take it out, remove $menu/balancer.desktop"
