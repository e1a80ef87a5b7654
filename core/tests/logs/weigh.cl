kernel void weigh(global int *data, int gain) {
  int lane = __builtin_amdgcn_workitem_id_x();
  int sample = data[lane];
  int scaled = sample * gain;
  data[lane] = scaled + lane;
}
