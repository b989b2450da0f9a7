package io.tidegate.fabric.nativecalls;

/**
 * The constants and struct layouts of libfabric 1.17 and the C library. Later versions only append to these structs.
 *
 * <p>Names follow C's, so that a test can check every value against the headers: a nested class is the struct of the
 * same name, its constants are the offsets of its fields, and {@code BYTES} is its size.
 */
final class Abi {
    static final long FI_MSG = 1L << 1;
    static final long FI_RMA = 1L << 2;
    static final long FI_READ = 1L << 8;
    static final long FI_WRITE = 1L << 9;
    static final long FI_RECV = 1L << 10;
    static final long FI_SEND = 1L << 11;
    static final long FI_REMOTE_READ = 1L << 12;
    static final long FI_REMOTE_WRITE = 1L << 13;
    static final long FI_COMPLETION = 1L << 24;
    static final long FI_DELIVERY_COMPLETE = 1L << 28;
    static final long FI_SOURCE = 1L << 57;
    static final long FI_ORDER_SAS = 1L << 8;
    static final long FI_CONTEXT = 1L << 59;
    static final long FI_CONTEXT2 = 1L << 52;

    static final long FI_ASYNC_IOV = 1L << 57;
    static final int FI_MR_SCALABLE = 2;
    static final int FI_MR_LOCAL = 1 << 2;
    static final int FI_MR_VIRT_ADDR = 1 << 4;
    static final int FI_MR_ALLOCATED = 1 << 5;
    static final int FI_MR_PROV_KEY = 1 << 6;
    static final int FI_MR_ENDPOINT = 1 << 9;
    static final int FI_EP_RDM = 3;
    static final int FI_THREAD_DOMAIN = 3;
    static final int FI_RM_ENABLED = 2;
    static final int FI_CQ_FORMAT_MSG = 2;
    static final int FI_WAIT_NONE = 0;
    static final int FI_WAIT_FD = 3;
    static final int FI_GETWAIT = 5;
    static final int FI_ENABLE = 6;
    static final int FI_OPT_ENDPOINT = 0;
    static final int FI_SOCKADDR = 1;
    static final int FI_SOCKADDR_IN = 2;
    static final int FI_SOCKADDR_IN6 = 3;
    static final int FI_ADDR_STR = 9;
    static final int FI_EAGAIN = 11;
    static final int FI_ENODEV = 19;
    static final int FI_ENODATA = 61;
    static final int FI_EAVAIL = 259;
    static final int FI_ENOKEY = 266;
    static final int POLLIN = 1;
    static final int EFD_CLOEXEC = 1 << 19;
    static final int EFD_NONBLOCK = 1 << 11;
    static final int RLIMIT_MEMLOCK = 8;
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;

    private Abi() {}

    static final class Fid {
        static final int OPS = 16;
    }

    static final class FiOps {
        static final int CLOSE = 8;
        static final int BIND = 16;
        static final int CONTROL = 24;
    }

    static final class FidFabric {
        static final int OPS = 24;
    }

    static final class FiOpsFabric {
        static final int DOMAIN = 8;
        static final int EQ_OPEN = 24;
        static final int TRYWAIT = 40;
    }

    static final class FidDomain {
        static final int OPS = 24;
        static final int MR = 32;
    }

    static final class FiOpsDomain {
        static final int AV_OPEN = 8;
        static final int CQ_OPEN = 16;
        static final int ENDPOINT = 24;
    }

    static final class FiOpsMr {
        static final int REG = 8;
    }

    static final class FidMr {
        static final int MEM_DESC = 24;
        static final int KEY = 32;
    }

    static final class FidAv {
        static final int OPS = 24;
    }

    static final class FiOpsAv {
        static final int INSERT = 8;
        static final int REMOVE = 32;
    }

    static final class FidCq {
        static final int OPS = 24;
    }

    static final class FiOpsCq {
        static final int READ = 8;
        static final int READERR = 24;
        static final int STRERROR = 56;
    }

    static final class FidEq {
        static final int OPS = 24;
    }

    static final class FiOpsEq {
        static final int READ = 8;
        static final int READERR = 16;
        static final int STRERROR = 40;
    }

    static final class FiEqErrEntry {
        static final int ERR = 24;
        static final int PROV_ERRNO = 28;
        static final int ERR_DATA = 32;
    }

    static final class FiCqAttr {
        static final int SIZE = 0;
        static final int FORMAT = 16;
        static final int WAIT_OBJ = 20;
    }

    static final class FiCqMsgEntry {
        static final int OP_CONTEXT = 0;
        static final int LEN = 16;
        static final int BYTES = 24;
    }

    static final class FiCqErrEntry {
        static final int OP_CONTEXT = 0;
        static final int ERR = 56;
        static final int PROV_ERRNO = 60;
        static final int ERR_DATA = 64;
    }

    static final class FidEp {
        static final int OPS = 24;
        static final int CM = 32;
        static final int MSG = 40;
        static final int RMA = 48;
    }

    static final class FiOpsEp {
        static final int GETOPT = 16;
    }

    static final class FiOpsCm {
        static final int GETNAME = 16;
    }

    static final class FiOpsMsg {
        static final int RECV = 8;
        static final int SEND = 32;
        static final int INJECT = 56;
    }

    static final class FiOpsRma {
        static final int READMSG = 24;
        static final int WRITEMSG = 48;
    }

    static final class FiMsgRma {
        static final int MSG_IOV = 0;
        static final int DESC = 8;
        static final int IOV_COUNT = 16;
        static final int ADDR = 24;
        static final int RMA_IOV = 32;
        static final int RMA_IOV_COUNT = 40;
        static final int CONTEXT = 48;
        static final int BYTES = 64;
    }

    static final class FiRmaIov {
        static final int ADDR = 0;
        static final int LEN = 8;
        static final int KEY = 16;
        static final int BYTES = 24;
    }

    static final class Iovec {
        static final int IOV_BASE = 0;
        static final int IOV_LEN = 8;
        static final int BYTES = 16;
    }

    static final class FiContext2 {
        static final int BYTES = 64;
    }

    static final class Pollfd {
        static final int FD = 0;
        static final int EVENTS = 4;
        static final int BYTES = 8;
    }

    static final class SockaddrIn {
        static final int SIN_FAMILY = 0;
        static final int SIN_ADDR = 4;
    }

    static final class SockaddrIn6 {
        static final int SIN6_ADDR = 8;
    }

    static final class FiInfo {
        static final int NEXT = 0;
        static final int CAPS = 8;
        static final int MODE = 16;
        static final int ADDR_FORMAT = 24;
        static final int SRC_ADDR = 48;
        static final int TX_ATTR = 72;
        static final int RX_ATTR = 80;
        static final int EP_ATTR = 88;
        static final int DOMAIN_ATTR = 96;
        static final int FABRIC_ATTR = 104;
    }

    static final class FiTxAttr {
        static final int MSG_ORDER = 24;
        static final int INJECT_SIZE = 40;
        static final int SIZE = 48;
    }

    static final class FiRxAttr {
        static final int MSG_ORDER = 24;
        static final int SIZE = 48;
    }

    static final class FiEpAttr {
        static final int TYPE = 0;
        static final int PROTOCOL = 4;
        static final int MAX_MSG_SIZE = 16;
    }

    static final class FiDomainAttr {
        static final int NAME = 8;
        static final int THREADING = 16;
        static final int RESOURCE_MGMT = 28;
        static final int MR_MODE = 36;
        static final int MR_KEY_SIZE = 40;
        static final int AUTH_KEY = 152;
        static final int AUTH_KEY_SIZE = 160;
    }

    static final class FiFabricAttr {
        static final int PROV_NAME = 16;
    }
}
