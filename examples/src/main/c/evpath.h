/*
 * The part of EVPath that these programs use. conda-forge's libadios2 carries the library, but not its headers. A
 * program that is built against EVPath itself includes EVPath's own evpath.h in place of this file.
 */
#ifndef TIDEGATE_EVPATH_H
#define TIDEGATE_EVPATH_H

typedef struct manager *CManager;
typedef struct attributes *attr_list;
typedef struct source *EVsource;
typedef struct connection *CMConnection;
typedef struct format *CMFormat;
typedef int EVstone;
typedef int atom_t;

typedef struct {
    const char *name;
    const char *type;
    int size;
    int offset;
} FMField;

typedef struct {
    const char *name;
    FMField *fields;
    int size;
    void *options;
} FMStructDescRec;

CManager CManager_create(void);
void CManager_close(CManager cm);
int CMlisten(CManager cm);
void CMusleep(CManager cm, int microseconds);
attr_list CMget_contact_list(CManager cm);
CMConnection CMget_conn(CManager cm, attr_list contact);
CMFormat CMregister_format(CManager cm, FMStructDescRec *structs);
int CMwrite(CMConnection connection, CMFormat format, void *record);
int CMwrite_attr(CMConnection connection, CMFormat format, void *record, attr_list attributes);

EVstone EValloc_stone(CManager cm);
int EVassoc_terminal_action(CManager cm, EVstone stone, FMStructDescRec *structs,
                            int (*handler)(CManager cm, void *record, void *user, attr_list attributes), void *user);
int EVassoc_bridge_action(CManager cm, EVstone stone, attr_list contact, EVstone remote);
EVsource EVcreate_submit_handle(CManager cm, EVstone stone, FMStructDescRec *structs);
void EVsubmit(EVsource source, void *record, attr_list attributes);

attr_list create_attr_list(void);
attr_list attr_list_from_string(const char *text);
char *attr_list_to_string(attr_list list);
atom_t attr_atom_from_string(const char *name);
int add_int_attr(attr_list list, atom_t name, int value);
int add_long_attr(attr_list list, atom_t name, long value);
int add_double_attr(attr_list list, atom_t name, double value);
int add_string_attr(attr_list list, atom_t name, char *value);
int get_int_attr(attr_list list, atom_t name, int *value);
int get_long_attr(attr_list list, atom_t name, long *value);
int get_double_attr(attr_list list, atom_t name, double *value);
int get_string_attr(attr_list list, atom_t name, char **value);

#endif
