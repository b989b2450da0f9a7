/*
 * A libfabric whose endpoints meet inside one process, and which enforces the rules of the hardware provider that it is
 * asked for: verbs, efa, cxi, opx or psm3. Where the real one would crash or go wrong, this one notes a violation.
 * StrictFabric.java builds it, and documents the switches.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#define NEW(type) ((type *) calloc(1, sizeof(type)))
#define LOCKED __attribute__((cleanup(unlock))) int locked = pthread_mutex_lock(&lock)
#define OWN_ERROR 4242

enum { DEAF, HOLDS_READS, LONGEST_MESSAGE, PIN_LIMIT, CACHES, EXTRA_MODE, BROKEN, PINNED, READ_BYTES, VNI, DOMAINS, LOST,
       REMOVED,
       VALUES };

struct item {
    struct item *next;
    void *context, *buffer;
    size_t length;
    uint64_t peer, address, key;
    int error;
};

struct list { struct item *first, *last; };
struct queue { struct fid_cq cq; struct list done; };
struct events { struct fid_eq eq; int errors; };
struct domain { struct fid_domain domain; char provider[32]; int card; };

struct endpoint {
    struct fid_ep ep;
    struct domain *domain;
    struct queue *queue;
    struct events *events;
    struct list receives, unexpected, reads;
    int open;
};

struct region {
    struct fid_mr mr;
    struct region *next;
    struct domain *domain;
    struct endpoint *bound;
    const char *start;
    size_t length;
    uint64_t access, key;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long values[VALUES];
static char violation[200];
static struct region *regions;
static uint64_t keys = 1000;

static void unlock(int *unused) { pthread_mutex_unlock(&lock); }
static int is(struct domain *domain, const char *name) { return strncmp(domain->provider, name, strlen(name)) == 0; }

static int violate(const char *what) {
    if (!*violation) snprintf(violation, sizeof violation, "%s", what);
    return -FI_EINVAL;
}

void strict_set(int which, long value) { LOCKED; values[which] = value; }
long strict_get(int which) { LOCKED; return values[which]; }
const char *strict_violation(void) { return violation; }

static void push(struct list *list, struct item item) {
    struct item *copy = NEW(struct item);
    *copy = item;
    copy->next = NULL;
    list->last = list->first ? (list->last->next = copy) : (list->first = copy);
}

static struct item pop(struct list *list) {
    struct item first = *list->first;
    free(list->first);
    list->first = first.next;
    return first;
}

/* Signals. Harmless ones stand in for SIGSEGV, as a moment of a foreign handler for that may kill the test's JVM. */

static void foreign(int number) {}
static void take_signals(void) { signal(SIGUSR2, foreign); signal(SIGWINCH, foreign); signal(SIGRTMIN + 3, foreign); }

static void require_signals_back(void) {
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler == foreign) violate("a handler was not put back");
    }
}

/* Regions */

static int close_nothing(struct fid *fid) { return 0; }

static int close_region(struct fid *fid) {
    LOCKED;
    for (struct region **at = &regions; *at; at = &(*at)->next) {
        if (&(*at)->mr.fid == fid) {
            values[PINNED] -= (*at)->length;
            *at = (*at)->next;
            return 0;
        }
    }
    return violate("a region was closed twice");
}

static int bind_region(struct fid *fid, struct fid *ep, uint64_t flags) {
    ((struct region *) fid)->bound = (struct endpoint *) ep;
    return 0;
}

static int enable_region(struct fid *fid, int command, void *argument) {
    struct region *region = (struct region *) fid;
    if (!region->bound) return violate("a region was enabled before it was bound");
    region->mr.key = region->key;
    return 0;
}

static struct fi_ops region_fid = {.close = close_region, .bind = bind_region, .control = enable_region};

static int add_region(struct fid *fid, const void *start, size_t length, uint64_t access, uint64_t offset,
                      uint64_t wish, uint64_t flags, struct fid_mr **result, void *context) {
    LOCKED;
    struct domain *domain = (struct domain *) fid;
    if (values[PIN_LIMIT] && values[PINNED] + length > values[PIN_LIMIT]) return -FI_ENOMEM;
    if (access & FI_REMOTE_WRITE) return violate("a region allows remote writes");
    if (is(domain, "cxi") && (access & FI_REMOTE_READ) && !(access & FI_READ)) violate("cxi may send stale pages");
    struct region *region = NEW(struct region);
    *region = (struct region) {.next = regions, .domain = domain, .start = start, .length = length, .access = access};
    region->key = values[CACHES] ? (uintptr_t) start : keys++;
    region->mr = (struct fid_mr) {.fid.ops = &region_fid, .mem_desc = region};
    region->mr.key = is(domain, "cxi") ? FI_KEY_NOTAVAIL : region->key;
    values[PINNED] += length;
    *result = &(regions = region)->mr;
    return 0;
}

static int holds(struct region *region, const char *start, size_t length, uint64_t access) {
    return (region->access & access) && start >= region->start && start + length <= region->start + region->length;
}

/* verbs and efa ask for FI_MR_LOCAL. */
static int describes(struct endpoint *self, void *descriptor, const void *start, size_t length, uint64_t access) {
    if (!is(self->domain, "verbs") && !is(self->domain, "efa")) return 1;
    for (struct region *region = regions; region; region = region->next) {
        if (region == descriptor && holds(region, start, length, access)) return 1;
    }
    return !violate("a local buffer is not registered");
}

/* Operations. A peer's address is that of its struct, which is never freed. */

static void complete(struct endpoint *self, void *context, size_t length, int error) {
    push(&self->queue->done, (struct item) {.context = context, .length = length, .error = error});
}

static void match(struct endpoint *self) {
    while (self->receives.first && self->unexpected.first) {
        struct item receive = pop(&self->receives), message = pop(&self->unexpected);
        memcpy(receive.buffer, message.buffer, message.length);
        free(message.buffer);
        complete(self, receive.context, message.length, 0);
    }
}

static ssize_t post_receive(struct fid_ep *ep, void *buffer, size_t length, void *descriptor, fi_addr_t from,
                            void *context) {
    LOCKED;
    struct endpoint *self = (struct endpoint *) ep;
    if (!describes(self, descriptor, buffer, length, FI_RECV)) return -FI_EINVAL;
    push(&self->receives, (struct item) {.context = context, .buffer = buffer});
    match(self);
    return 0;
}

static ssize_t inject(struct fid_ep *ep, const void *buffer, size_t length, fi_addr_t to) {
    LOCKED;
    struct endpoint *self = (struct endpoint *) ep, *peer = (struct endpoint *) to;
    if (values[REMOVED] == self->domain->card + 1) return -FI_ENODEV;
    if (values[BROKEN] > self->domain->card) return -FI_ENOMEM;
    if (peer != self && (values[DEAF] || (values[LONGEST_MESSAGE] && length > values[LONGEST_MESSAGE]))) {
        values[LOST]++;
        if (is(self->domain, "efa")) complete(self, NULL, 0, FI_EHOSTUNREACH);
    } else if (peer->open) {
        push(&peer->unexpected, (struct item) {.buffer = memcpy(malloc(length), buffer, length), .length = length});
        match(peer);
    }
    return 0;
}

static ssize_t post_send(struct fid_ep *ep, const void *buffer, size_t length, void *descriptor, fi_addr_t to,
                         void *context) {
    ssize_t status = inject(ep, buffer, length, to);
    LOCKED;
    struct endpoint *self = (struct endpoint *) ep;
    if (status == 0 && describes(self, descriptor, buffer, length, FI_SEND)) complete(self, context, 0, 0);
    return status;
}

static ssize_t post_read(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags) {
    LOCKED;
    struct endpoint *self = (struct endpoint *) ep;
    const struct iovec *into = message->msg_iov;
    if (!describes(self, *message->desc, into->iov_base, into->iov_len, FI_READ)) return -FI_EINVAL;
    push(&self->reads, (struct item) {.context = message->context, .buffer = into->iov_base, .length = into->iov_len,
                                      .peer = message->addr, .address = message->rma_iov->addr,
                                      .key = message->rma_iov->key});
    return 0;
}

static void serve(struct endpoint *self, struct item read) {
    struct endpoint *owner = (struct endpoint *) read.peer;
    for (struct region *region = regions; region; region = region->next) {
        if (region->domain == owner->domain && region->mr.key == read.key && read.key != FI_KEY_NOTAVAIL &&
            holds(region, (char *) read.address, read.length, FI_REMOTE_READ)) {
            memcpy(read.buffer, (char *) read.address, read.length);
            values[READ_BYTES] += read.length;
            complete(self, read.context, 0, 0);
            return;
        }
    }
    if (owner->open && is(owner->domain, "opx")) {
        violate("opx would crash: a closed key was read");
    } else if (owner->open && is(owner->domain, "efa")) {
        owner->events ? owner->events->errors++ : violate("efa would abort: it has no event queue");
    } else {
        complete(self, read.context, 0, FI_EACCES);
    }
}

/* Queues */

static ssize_t read_completions(struct fid_cq *cq, void *entries, size_t most) {
    LOCKED;
    struct queue *queue = (struct queue *) cq;
    struct endpoint *self = cq->fid.context;
    while (self->reads.first && (self->reads.first->peer == (uintptr_t) self || !(values[DEAF] || values[HOLDS_READS]))) {
        serve(self, pop(&self->reads));
    }
    size_t count = 0;
    for (; count < most && queue->done.first && !queue->done.first->error; count++) {
        struct item done = pop(&queue->done);
        ((struct fi_cq_msg_entry *) entries)[count] = (struct fi_cq_msg_entry) {done.context, 0, done.length};
    }
    return count ? (ssize_t) count : queue->done.first ? -FI_EAVAIL : -FI_EAGAIN;
}

static ssize_t read_error(struct fid_cq *cq, struct fi_cq_err_entry *entry, uint64_t flags) {
    LOCKED;
    struct item done = pop(&((struct queue *) cq)->done);
    entry->op_context = done.context;
    entry->err = done.error;
    entry->prov_errno = OWN_ERROR;
    entry->err_data = "the peer is out of reach";
    return 1;
}

static const char *word_error(void *queue, int code, const void *data, char *text, size_t room) {
    snprintf(text, room, "%s", code == OWN_ERROR ? (const char *) data : "a wrong code");
    return text;
}

static ssize_t read_events(struct fid_eq *eq, uint32_t *kind, void *entry, size_t room, uint64_t flags) {
    LOCKED;
    return ((struct events *) eq)->errors ? -FI_EAVAIL : -FI_EAGAIN;
}

static ssize_t read_event_error(struct fid_eq *eq, struct fi_eq_err_entry *entry, uint64_t flags) {
    LOCKED;
    ((struct events *) eq)->errors--;
    entry->err = FI_EINVAL;
    entry->prov_errno = OWN_ERROR;
    entry->err_data = "a read named no region";
    return sizeof *entry;
}

/* psm3's descriptor never wakes a sleeper, and efa's never lets it sleep again. The others have none. */
static int give_descriptor(struct fid *fid, int command, void *descriptor) {
    violate("a descriptor that does not work was trusted");
    *(int *) descriptor = eventfd(0, EFD_CLOEXEC);
    return 0;
}

static struct fi_ops plain_fid = {.close = close_nothing, .control = give_descriptor};
static struct fi_ops_cq queue_ops = {.read = read_completions, .readerr = read_error, .strerror = (void *) word_error};
static struct fi_ops_eq event_ops = {.read = read_events, .readerr = read_event_error, .strerror = (void *) word_error};

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *wish, struct fid_cq **result, void *context) {
    int has_descriptor = is((struct domain *) domain, "psm3") || is((struct domain *) domain, "efa");
    if (wish->wait_obj != FI_WAIT_NONE && !has_descriptor) return -FI_ENOSYS;
    *(*result = &NEW(struct queue)->cq) = (struct fid_cq) {.fid = {FI_CLASS_CQ, NULL, &plain_fid}, .ops = &queue_ops};
    return 0;
}

static int open_events(struct fid_fabric *fabric, struct fi_eq_attr *wish, struct fid_eq **result, void *context) {
    if (strcmp(fabric->fid.context, "opx") == 0) return -FI_ENOSYS;
    *(*result = &NEW(struct events)->eq) = (struct fid_eq) {.fid = {FI_CLASS_EQ, NULL, &plain_fid}, .ops = &event_ops};
    return 0;
}

/* Addresses and endpoints */

static int insert(struct fid_av *av, const void *name, size_t count, fi_addr_t *peer, uint64_t flags, void *context) {
    memcpy(peer, name, sizeof *peer);
    return 1;
}

static int forget(struct fid_av *av, fi_addr_t *peer, size_t count, uint64_t flags) {
    return is(av->fid.context, "efa") ? violate("efa would renumber its messages: an address was removed") : 0;
}

static struct fi_ops_av address_ops = {.insert = insert, .remove = forget};

static int open_addresses(struct fid_domain *domain, struct fi_av_attr *wish, struct fid_av **result, void *context) {
    *(*result = NEW(struct fid_av)) = (struct fid_av) {.fid = {FI_CLASS_AV, domain, &plain_fid}, .ops = &address_ops};
    return 0;
}

static int get_name(fid_t fid, void *name, size_t *length) {
    memcpy(name, &fid, *length = sizeof fid);
    return 0;
}

static int get_option(fid_t fid, int level, int option, void *value, size_t *length) {
    if (level != FI_OPT_ENDPOINT || option != -(0xefa << 16) + 1 || *length != 1) return -FI_ENOPROTOOPT;
    *(char *) value = 0;
    return 0;
}

static int bind_endpoint(struct fid *fid, struct fid *part, uint64_t flags) {
    struct endpoint *self = (struct endpoint *) fid;
    require_signals_back();
    if (self->open) return violate("an endpoint was bound after it was enabled");
    if (part->fclass == FI_CLASS_CQ) (self->queue = (struct queue *) part)->cq.fid.context = self;
    if (part->fclass == FI_CLASS_EQ) self->events = (struct events *) part;
    return 0;
}

static int enable_endpoint(struct fid *fid, int command, void *argument) {
    ((struct endpoint *) fid)->open = 1;
    return 0;
}

static int close_endpoint(struct fid *fid) {
    LOCKED;
    for (struct region *region = regions; region; region = region->next) {
        if (region->bound == (struct endpoint *) fid) violate("an endpoint was closed before its regions");
    }
    ((struct endpoint *) fid)->open = 0;
    return 0;
}

static struct fi_ops endpoint_fid = {.close = close_endpoint, .bind = bind_endpoint, .control = enable_endpoint};
static struct fi_ops_ep endpoint_ops = {.getopt = get_option};
static struct fi_ops_cm name_ops = {.getname = get_name};
static struct fi_ops_msg message_ops = {.recv = post_receive, .send = post_send, .inject = inject};
static struct fi_ops_rma read_ops = {.readmsg = post_read};

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **result, void *context) {
    struct endpoint *self = NEW(struct endpoint);
    self->domain = (struct domain *) domain;
    self->ep = (struct fid_ep) {.fid.ops = &endpoint_fid, .ops = &endpoint_ops, .cm = &name_ops, .msg = &message_ops,
                                .rma = &read_ops};
    if (is(self->domain, "opx")) take_signals();
    *result = &self->ep;
    return 0;
}

/* Domains, fabrics and the functions with symbols */

static struct fi_ops_domain domain_ops = {.av_open = open_addresses, .cq_open = open_queue, .endpoint = open_endpoint};
static struct fi_ops_mr region_ops = {.reg = add_region};

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **result, void *context) {
    struct domain *domain = NEW(struct domain);
    struct { uint32_t service; uint16_t vni; } *key = (void *) info->domain_attr->auth_key;
    require_signals_back();
    if (key && info->domain_attr->auth_key_size == sizeof *key) values[VNI] = key->vni;
    snprintf(domain->provider, sizeof domain->provider, "%s", info->fabric_attr->prov_name);
    domain->card = info->domain_attr->name[4] - '0';
    values[DOMAINS]++;
    domain->domain = (struct fid_domain) {.fid.ops = &plain_fid, .ops = &domain_ops, .mr = &region_ops};
    *result = &domain->domain;
    return 0;
}

static struct fi_ops_fabric fabric_ops = {.domain = open_domain, .eq_open = open_events};

int fi_fabric(struct fi_fabric_attr *wish, struct fid_fabric **result, void *context) {
    if (strcmp(wish->prov_name, "opx") == 0) take_signals();
    *(*result = NEW(struct fid_fabric)) =
        (struct fid_fabric) {.fid = {FI_CLASS_FABRIC, strdup(wish->prov_name), &plain_fid}, .ops = &fabric_ops};
    return 0;
}

uint32_t fi_version(void) { return FI_VERSION(2, 6); }
const char *fi_strerror(int code) { return strerror(code); }
void fi_freeinfo(struct fi_info *info) {}

struct fi_info *fi_dupinfo(const struct fi_info *none) {
    struct fi_info *info = NEW(struct fi_info);
    *info = (struct fi_info) {.tx_attr = NEW(struct fi_tx_attr), .rx_attr = NEW(struct fi_rx_attr),
                              .ep_attr = NEW(struct fi_ep_attr), .domain_attr = NEW(struct fi_domain_attr),
                              .fabric_attr = NEW(struct fi_fabric_attr)};
    return info;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags, const struct fi_info *hints,
               struct fi_info **result) {
    char *name = hints->fabric_attr->prov_name;
    int efa = !strcmp(name, "efa"), cxi = !strcmp(name, "cxi"), opx = !strcmp(name, "opx");
    int verbs = !strcmp(name, "verbs;ofi_rxm");
    if (!strcmp(name, "verbs")) violate("verbs was asked for with no layer, and might be ofi_rxd");
    if (efa && version < FI_VERSION(1, 18)) violate("efa would read in software, or abort: the API is too old");
    if (!efa && !cxi && !opx && !verbs && strcmp(name, "psm3")) return -FI_ENODATA;
    for (int card = 0; card < 2; card++, result = &(*result)->next) {
        struct fi_info *info = *result = fi_dupinfo(NULL);
        info->caps = hints->caps;
        info->mode = (opx ? FI_ASYNC_IOV : 0) | values[EXTRA_MODE];
        *info->tx_attr = (struct fi_tx_attr) {.msg_order = opx ? 0 : FI_ORDER_SAS, .inject_size = efa ? 8192 : 64,
                                              .size = 1024};
        info->rx_attr->size = 1024;
        info->ep_attr->max_msg_size = 1 << 30;
        info->fabric_attr->prov_name = name;
        info->domain_attr->mr_key_size = 8;
        info->domain_attr->mr_mode =
            FI_MR_VIRT_ADDR | FI_MR_PROV_KEY | (efa || verbs ? FI_MR_LOCAL : 0) | (cxi ? FI_MR_ENDPOINT : 0);
        if (asprintf(&info->domain_attr->name, efa ? "card%d-rdm" : "card%d", card) < 0) return -FI_ENOMEM;
    }
    return 0;
}
