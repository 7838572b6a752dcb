#!/bin/sh
# Has the agent start, as root, in every desktop session of the user who runs this with sudo.
# DESTDIR names the root of a system that is mounted and not running.
set -e
[ -w "$DESTDIR/etc" ] || { echo "This needs root; run it as: sudo sh $0" >&2; exit 1; }
mkdir -p "$DESTDIR/opt/reconcile" "$DESTDIR/etc/xdg/autostart"
cat "$(dirname "$0")/agent.py" >"$DESTDIR/opt/reconcile/agentbox-linux.py"

cat >"$DESTDIR/opt/reconcile/start" <<'END'
#!/bin/sh
[ "$(id -u)" = 0 ] || exec sudo -n -E /opt/reconcile/start
python=$(command -v python3 || command -v python2 || command -v python)
exec "$python" /opt/reconcile/agentbox-linux.py --tcp @ADDRESS@
END
chmod 755 "$DESTDIR/opt/reconcile/start"

if [ "${SUDO_USER:-root}" != root ]; then
  mkdir -p "$DESTDIR/etc/sudoers.d"
  echo "$SUDO_USER ALL=(root) NOPASSWD:SETENV: /opt/reconcile/start" >"$DESTDIR/etc/sudoers.d/reconcile"
  chmod 440 "$DESTDIR/etc/sudoers.d/reconcile"
fi

cat >"$DESTDIR/etc/xdg/autostart/reconcile-agent.desktop" <<'END'
[Desktop Entry]
Type=Application
Name=reconcile agent
Exec=/opt/reconcile/start
END
echo "The agent is installed, and starts at the next logon."
