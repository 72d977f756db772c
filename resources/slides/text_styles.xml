<p:txStyles xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
            xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main">
  <p:titleStyle>
    <a:lvl1pPr algn="l">
      <a:buNone/>
      <a:defRPr sz="2400" b="1">
        <a:solidFill><a:schemeClr val="tx2"/></a:solidFill>
        <a:latin typeface="+mj-lt"/><a:ea typeface="+mj-ea"/><a:cs typeface="+mj-cs"/>
      </a:defRPr>
    </a:lvl1pPr>
  </p:titleStyle>
  <p:bodyStyle>
    <a:lvl1pPr marL="228600" indent="-228600" algn="l">
      <a:spcBef><a:spcPts val="600"/></a:spcBef>
      <a:buFont typeface="Arial"/><a:buChar char="•"/>
      <a:defRPr sz="1800">
        <a:solidFill><a:schemeClr val="tx1"/></a:solidFill>
        <a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/>
      </a:defRPr>
    </a:lvl1pPr>
    <a:lvl2pPr marL="457200" indent="-228600" algn="l">
      <a:spcBef><a:spcPts val="600"/></a:spcBef>
      <a:buFont typeface="Arial"/><a:buChar char="•"/>
      <a:defRPr sz="1600">
        <a:solidFill><a:schemeClr val="tx1"/></a:solidFill>
        <a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/>
      </a:defRPr>
    </a:lvl2pPr>
    <a:lvl3pPr marL="685800" indent="-228600" algn="l">
      <a:spcBef><a:spcPts val="600"/></a:spcBef>
      <a:buFont typeface="Arial"/><a:buChar char="•"/>
      <a:defRPr sz="1600">
        <a:solidFill><a:schemeClr val="tx1"/></a:solidFill>
        <a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/>
      </a:defRPr>
    </a:lvl3pPr>
    <a:lvl4pPr marL="914400" indent="-228600" algn="l">
      <a:spcBef><a:spcPts val="600"/></a:spcBef>
      <a:buFont typeface="Arial"/><a:buChar char="•"/>
      <a:defRPr sz="1600">
        <a:solidFill><a:schemeClr val="tx1"/></a:solidFill>
        <a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/>
      </a:defRPr>
    </a:lvl4pPr>
    <a:lvl5pPr marL="1143000" indent="-228600" algn="l">
      <a:spcBef><a:spcPts val="600"/></a:spcBef>
      <a:buFont typeface="Arial"/><a:buChar char="•"/>
      <a:defRPr sz="1600">
        <a:solidFill><a:schemeClr val="tx1"/></a:solidFill>
        <a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/>
      </a:defRPr>
    </a:lvl5pPr>
  </p:bodyStyle>
  <p:otherStyle>
    <a:lvl1pPr>
      <a:defRPr sz="1800">
        <a:solidFill><a:schemeClr val="tx1"/></a:solidFill>
        <a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/>
      </a:defRPr>
    </a:lvl1pPr>
  </p:otherStyle>
</p:txStyles>
