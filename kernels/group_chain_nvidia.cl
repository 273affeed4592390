// Lets a work-group wait for those before it, which saves a second launch. It relies on a started
// work-group running on while another waits, as NVIDIA's do.
//
// links[0] counts the work-groups that have started, and wraps to zero with the last. Each other
// link holds the stamp of the latest launch in which its work-group got that far, so none needs
// clearing.

#define CHAIN_PARAMETERS volatile global ulong *links, ulong stamp

// Work-groups are numbered as they start, so that none waits for one that has not.
CLSOA_INLINE uint join_chain(volatile global ulong* links, local uint* taken) {
  if (CLSOA_ITEM == 0) {
    uint number;
    __asm__ volatile("atom.global.inc.u32 %0, [%1], %2;"
                     : "=r"(number)
                     : "l"(links), "r"((uint)get_num_groups(0) - 1));
    *taken = number;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return *taken;
}

// Afterwards the work-group sees what work-item 0 of each earlier one wrote before its own call.
CLSOA_INLINE void await_earlier_links(volatile global ulong* links, ulong stamp, uint number) {
  if (CLSOA_ITEM == 0) {
    __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
    links[1 + number] = stamp;
  }
  for (uint earlier = CLSOA_ITEM; earlier < number; earlier += CLSOA_GROUP) {
    while (links[1 + earlier] != stamp) continue;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (CLSOA_ITEM == 0) __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
  barrier(CLK_GLOBAL_MEM_FENCE);
}
