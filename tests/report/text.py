"""Text that would be taken for markup if it were not escaped."""

MARKUP = "</script><script>document.title='ran'</script><img src=x onerror=alert(1)><!--"
NAME = r"_a|b $\x$ <i>&% 模型"
