/* A libfabric that, like hardware, refuses to register more than the locked-memory limit. The rest is the real one. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <sys/resource.h>

static struct fi_ops_fabric real_fabric, our_fabric;
static struct fi_ops_mr real_memory, our_memory;

static int pin(struct fid *domain, const void *start, size_t bytes, uint64_t access, uint64_t offset, uint64_t key,
               uint64_t flags, struct fid_mr **region, void *context) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || bytes > limit.rlim_cur) {
        return -FI_ENOMEM;
    }
    return real_memory.reg(domain, start, bytes, access, offset, key, flags, region, context);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain, void *context) {
    int status = real_fabric.domain(fabric, info, domain, context);
    if (status == 0) {
        our_memory = real_memory = *(*domain)->mr;
        our_memory.reg = pin;
        (*domain)->mr = &our_memory;
    }
    return status;
}

int fi_fabric(struct fi_fabric_attr *attributes, struct fid_fabric **fabric, void *context) {
    __typeof__(&fi_fabric) real = dlsym(RTLD_NEXT, "fi_fabric");
    /* A layered provider opens the fabric beneath it through this function too. */
    static __thread int depth;
    depth++;
    int status = real(attributes, fabric, context);
    if (--depth == 0 && status == 0) {
        our_fabric = real_fabric = *(*fabric)->ops;
        our_fabric.domain = open_domain;
        (*fabric)->ops = &our_fabric;
    }
    return status;
}
