// A whole copy_if in one launch, since launches take most of the time of a small one. A user's
// condition has become clsoa_visit(index, CLSOA_ARGUMENTS), and each work-item takes one record.

// `matches` has room for a count from each work-group.
CLSOA_KERNEL void clsoa_expression(ulong count, global uint* matches, global uint* total,
                                   CHAIN_PARAMETERS, ulong planes, COLUMN_PARAMETERS,
                                   CLSOA_PARAMETERS()) {
  local clsoa_sum_space space;
  local uint taken;
  const uint group = join_chain(links, &taken);
  const uint i = group * CLSOA_GROUP + CLSOA_ITEM;
  const bool is_kept = i < count && clsoa_visit(i, CLSOA_ARGUMENTS);
  uint kept;
  const uint place = clsoa_sum_before(is_kept, &space, &kept);
  if (CLSOA_ITEM == 0) matches[group] = kept;

  await_earlier_links(links, stamp, group);
  uint earlier = 0;
  CLSOA_ROLLED for (uint k = CLSOA_ITEM; k < group; k += CLSOA_GROUP) earlier += matches[k];
  clsoa_sum_before(earlier, &space, &earlier);
  if (i + 1 == count) *total = earlier + kept;
  CLSOA_ROLLED for (uint plane = 0; is_kept && plane < planes; ++plane) {
    copy_element(plane, i, earlier + place, COLUMN_ARGUMENTS);
  }
}
