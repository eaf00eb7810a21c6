"""What all figures are drawn with. All but `style` and `marks` load matplotlib."""
