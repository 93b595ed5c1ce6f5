# METABEGIN
# X-Env-Layer-Name: sigedge-box
# X-Env-Layer-Category: app
# X-Env-Layer-Desc: A sigedge box on Debian Trixie. Unlike trixie-minbase, it has
#  no SSH server, network service or time sync. The tool asks that some layer
#  decides how the network comes up, and this one decides that it does not.
# X-Env-Layer-Version: 1.0.0
# X-Env-Layer-Requires: debian-trixie-arm64-multi,
#  rpi-debian-trixie,
#  rpi-boot-firmware,
#  rpi-misc-skel,
#  systemd-min
# X-Env-Layer-Provides: network-activator
#
# X-Env-VarPrefix: sigedge
#
# X-Env-Var-bundle:
# X-Env-Var-bundle-Desc: The folder that scripts/bundle made.
# X-Env-Var-bundle-Required: y
# X-Env-Var-bundle-Valid: string
# X-Env-Var-bundle-Set: n
# METAEND
---
mmdebstrap:
  # overlayroot comes later, with sigedge. The kernel cannot be set up while overlayroot is only unpacked.
  packages:
    - busybox
    - initramfs-tools
    - python3-picamera2
    - zstd
  customize-hooks:
    - |-
      set -eu
      mkdir "$1/tmp/sigedge"
      cp "$IGconf_sigedge_bundle"/sigedge*.deb "$1/tmp/sigedge"
      chroot "$1" sh -c 'apt-get install --yes --no-install-recommends /tmp/sigedge/*.deb'
      rm -r "$1/tmp/sigedge"
      chroot "$1" sh -c 'PYTHONPATH=$(echo /opt/sigedge/*) python3 -B -c "import cv2, picamera2"'
      cat "$1/usr/share/sigedge/boot/no-radio.txt" >> "$1/boot/firmware/config.txt"
      chroot "$1" systemctl mask getty@.service serial-getty@.service
  cleanup-hooks:
    # No image is made with a password, an SSH server or a network service in it.
    - |-
      set -eu
      test -z "$(cut -d : -f 2 "$1/etc/shadow" | grep -vn '^[*!]')"
      test ! -e "$1/usr/sbin/sshd"
      test "$(readlink "$1/etc/systemd/system/avahi-daemon.service")" = /dev/null
