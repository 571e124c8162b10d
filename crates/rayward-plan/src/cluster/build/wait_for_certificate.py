import ipaddress, os, signal, ssl, sys, time

signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
address = ipaddress.ip_address(os.environ["POD_IP"])
# An iPAddress among the alternative names, in DER.
entry = bytes([0x87, len(address.packed)]) + address.packed


def is_listed() -> bool:
    try:
        with open(sys.argv[1]) as file:
            leaf = file.read().split(ssl.PEM_FOOTER)[0] + ssl.PEM_FOOTER
        return entry in ssl.PEM_cert_to_DER_cert(leaf.strip())
    except (OSError, ValueError):
        return False


print(f"Waiting for cert-manager to add {address} to {sys.argv[1]}.", flush=True)
while not is_listed():
    time.sleep(1)
