"""The virtual machine: libvirt, QEMU and the disks. No other package imports libvirt."""
