/* Peer access. The simulated devices are all connected to each other, as with NVLink. */
#include "runtime/api/entry.h"

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer_device)
{
    ENTER_ALWAYS();
    FIND_DEVICE(own, device);
    FIND_DEVICE(peer, peer_device);
    return ANSWER(can, own != peer);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer_device, unsigned flags)
{
    ENTER();
    FIND_DEVICE(peer, peer_device);
    Context *own = context_current(call.runtime);
    if (peer == own)
        return call_refuse(&call, cudaErrorPeerAccessUnsupported,
                           "device %d is the current device, so it is not a peer", peer_device);
    if (flags != 0)
        return call_refuse(&call, cudaErrorInvalidValue, "its flags must be 0");
    if (own->peers & context_bit(peer))
        return call_refuse(&call, cudaErrorPeerAccessAlreadyEnabled,
                           "device %d already has access to device %d", own->number, peer_device);
    call_record(&call, 0, "device %d may use the memory of device %d", own->number, peer_device);
    own->peers |= context_bit(peer);
    return cudaSuccess;
}

/* The kernels that were launched before keep their access, so they run first. */
cudaError_t cudaDeviceDisablePeerAccess(int peer_device)
{
    ENTER();
    FIND_DEVICE(peer, peer_device);
    Context *own = context_current(call.runtime);
    if (!(own->peers & context_bit(peer)))
        return call_refuse(&call, cudaErrorPeerAccessNotEnabled,
                           "device %d has no access to device %d", own->number, peer_device);
    cudaError_t status = queue_wait_for_device(call.runtime, own);
    own->peers &= ~context_bit(peer);
    return status;
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device,
                                      int peer_device)
{
    ENTER_ALWAYS();
    FIND_DEVICE(own, device);
    FIND_DEVICE(peer, peer_device);
    if (own == peer)
        return call_refuse(&call, cudaErrorInvalidDevice, "a device is not its own peer");
    return ANSWER(value, attribute == cudaDevP2PAttrAccessSupported ||
                             attribute == cudaDevP2PAttrNativeAtomicSupported ||
                             attribute == cudaDevP2PAttrCudaArrayAccessSupported);
}
