#!/bin/sh
# Makes the agent a login item. Tiger's launch agents do not reliably start in the desktop session.
# DESTDIR names the root of a system that is mounted and not running.
set -e
if [ ! -w "$DESTDIR/etc" ]; then
  exec osascript -e 'on run argv' \
    -e 'do shell script "sh " & quoted form of item 1 of argv with administrator privileges' -e 'end run' \
    "$(cd "$(dirname "$0")" && pwd)/$(basename "$0")"
fi

app="/Library/reconcile/Agent.app"
mkdir -p "$DESTDIR$app/Contents/MacOS" "$DESTDIR/var/db"
cat "$(dirname "$0")/agent.py" >"$DESTDIR/Library/reconcile/agent.py"

cat >"$DESTDIR$app/Contents/MacOS/Agent" <<'END'
#!/bin/sh
exec /usr/bin/python /Library/reconcile/agent.py --tcp @ADDRESS@
END
chmod 755 "$DESTDIR$app/Contents/MacOS/Agent"

cat >"$DESTDIR$app/Contents/Info.plist" <<'END'
<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>CFBundleExecutable</key><string>Agent</string>
<key>CFBundleIdentifier</key><string>org.reconcile.agent</string>
<key>CFBundlePackageType</key><string>APPL</string>
<key>LSBackgroundOnly</key><true/>
</dict></plist>
END

items="$DESTDIR/Library/Preferences/loginwindow"
defaults read "$items" AutoLaunchedApplicationDictionary 2>/dev/null | grep -q "$app" ||
  defaults write "$items" AutoLaunchedApplicationDictionary -array-add "{ Path = \"$app\"; }"
chmod 644 "$items.plist"

# For windows, keys and buttons; and for the clock, certificates and restarting.
echo a >"$DESTDIR/var/db/.AccessibilityAPIEnabled"
rule="%admin ALL=(ALL) NOPASSWD: ALL"
grep -q "^$rule" "$DESTDIR/etc/sudoers" || printf '\n%s\n' "$rule" >>"$DESTDIR/etc/sudoers"
echo "The agent is installed, and starts at the next login."
