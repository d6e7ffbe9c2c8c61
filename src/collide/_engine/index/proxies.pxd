# The table of a dynamic BVH's items: for each, its object and where its box is kept.
#
# It is a persistent array: a tree of three levels, whose blocks are copied on write. So a copy of
# the table costs nothing, and a change then costs only the three blocks on the way to it.
#
# Source: the path copying of Driscoll and others, "Making Data Structures Persistent" (1989).

from libc.stdint cimport int64_t

from collide._engine.base.shared cimport Shared, add_owner, drop_owner, has_other_owners, new_shared


cdef enum:
    PAGE_BITS = 6
    PAGE_LENGTH = 1 << PAGE_BITS  # proxies in a page, and pages in a directory below the root


cdef struct Proxy:
    Shared* object  # the table is one of its owners; NULL if there is none
    int64_t id
    int tier  # of the dynamic BVH; or LOOSE, or NOWHERE
    int place  # in the loose list; or in the tier's tree, as four times the node plus the lane


cdef struct ProxyPage:
    Shared shared
    Proxy proxies[PAGE_LENGTH]


cdef struct Directory:
    # Its children follow it in the same block. They are pages, or for the root, directories.
    Shared shared
    Py_ssize_t length


cdef struct ProxyTable:
    Directory* root  # NULL if it is empty


cdef inline Shared** children_of(const Directory* directory) noexcept nogil:
    return <Shared**>(directory + 1)


cdef inline Proxy* proxy_at(const ProxyTable* table, int item) noexcept nogil:
    """For reading; or for writing, after `own_proxy`."""
    cdef Directory* pages = <Directory*>children_of(table.root)[item >> 2 * PAGE_BITS]
    cdef ProxyPage* page = <ProxyPage*>children_of(pages)[item >> PAGE_BITS & PAGE_LENGTH - 1]
    return page.proxies + (item & PAGE_LENGTH - 1)


cdef inline void empty_page(Shared* page) noexcept nogil:
    cdef int i
    for i in range(PAGE_LENGTH):
        drop_owner((<ProxyPage*>page).proxies[i].object)


cdef inline void empty_directory(Shared* directory) noexcept nogil:
    cdef Py_ssize_t i
    for i in range((<Directory*>directory).length):
        drop_owner(children_of(<Directory*>directory)[i])


cdef inline Directory* own_directory(Shared** link, Py_ssize_t length) except NULL nogil:
    """Leaves at the link a directory that has no other owner, and at least that many children."""
    cdef Directory* old = <Directory*>link[0]
    cdef Py_ssize_t kept = 0 if old == NULL else old.length, i
    if kept >= length and not has_other_owners(link[0]):
        return old
    length = kept if kept >= length else max(length, 2 * kept)
    cdef Directory* directory = <Directory*>new_shared(
        sizeof(Directory) + length * sizeof(Shared*), empty_directory)
    directory.length = length
    for i in range(kept):
        children_of(directory)[i] = children_of(old)[i]
        add_owner(children_of(old)[i])
    drop_owner(link[0])
    link[0] = &directory.shared
    return directory


cdef inline ProxyPage* own_page(Shared** link) except NULL nogil:
    cdef ProxyPage* old = <ProxyPage*>link[0]
    cdef int i
    if old != NULL and not has_other_owners(link[0]):
        return old
    cdef ProxyPage* page = <ProxyPage*>new_shared(sizeof(ProxyPage), empty_page)
    if old != NULL:
        for i in range(PAGE_LENGTH):
            page.proxies[i] = old.proxies[i]
            add_owner(old.proxies[i].object)
    drop_owner(link[0])
    link[0] = &page.shared
    return page


cdef inline Proxy* own_proxy(ProxyTable* table, int item) except NULL nogil:
    """Makes the proxy exist, in a page that no other table has. No value in the table changes."""
    cdef int branch = item >> 2 * PAGE_BITS
    cdef Directory* root = own_directory(<Shared**>&table.root, branch + 1)
    cdef Directory* pages = own_directory(children_of(root) + branch, PAGE_LENGTH)
    cdef ProxyPage* page = own_page(children_of(pages) + (item >> PAGE_BITS & PAGE_LENGTH - 1))
    return page.proxies + (item & PAGE_LENGTH - 1)
