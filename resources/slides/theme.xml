<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="fine-gui">
  <a:themeElements>
    <a:clrScheme name="fine-gui">
      <a:dk1><a:srgbClr val="1C2330"/></a:dk1>
      <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="12304F"/></a:dk2>
      <a:lt2><a:srgbClr val="F2F4F7"/></a:lt2>
      <a:accent1><a:srgbClr val="0072B2"/></a:accent1>
      <a:accent2><a:srgbClr val="B84600"/></a:accent2>
      <a:accent3><a:srgbClr val="E69F00"/></a:accent3>
      <a:accent4><a:srgbClr val="576175"/></a:accent4>
      <a:accent5><a:srgbClr val="B9C2D0"/></a:accent5>
      <a:accent6><a:srgbClr val="855000"/></a:accent6>
      <a:hlink><a:srgbClr val="0072B2"/></a:hlink>
      <a:folHlink><a:srgbClr val="576175"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="fine-gui">
      <a:majorFont>
        <a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/>
        <a:font script="Hans" typeface="Microsoft YaHei"/>
        <a:font script="Hant" typeface="Microsoft JhengHei"/>
        <a:font script="Jpan" typeface="Yu Gothic"/>
        <a:font script="Hang" typeface="Malgun Gothic"/>
      </a:majorFont>
      <a:minorFont>
        <a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/>
        <a:font script="Hans" typeface="Microsoft YaHei"/>
        <a:font script="Hant" typeface="Microsoft JhengHei"/>
        <a:font script="Jpan" typeface="Yu Gothic"/>
        <a:font script="Hang" typeface="Malgun Gothic"/>
      </a:minorFont>
    </a:fontScheme>
    <!-- Flat fills and no shadows. The format asks for three of each. -->
    <a:fmtScheme name="fine-gui">
      <a:fillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:fillStyleLst>
      <a:lnStyleLst>
        <a:ln w="9525"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="12700"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="19050"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      </a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
