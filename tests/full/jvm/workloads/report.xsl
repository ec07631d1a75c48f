<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="http://www.w3.org/1999/XSL/Format">
  <xsl:template match="/">
    <root>
      <layout-master-set><simple-page-master master-name="page"><region-body/></simple-page-master></layout-master-set>
      <page-sequence master-reference="page"><flow flow-name="xsl-region-body">
        <xsl:for-each select="//*[local-name() = 'block']"><block font-style="italic"><xsl:value-of select="."/></block></xsl:for-each>
      </flow></page-sequence>
    </root>
  </xsl:template>
</xsl:stylesheet>
